import { memo } from "react";
const fs = require("fs");
const { join } = require("path"), retries = 3;  // <- def constant retries

export const TAX_RATE = 0.2;  // <- def constant TAX_RATE
let low = 1, high = 2;  // <- def variable low; def variable high

/** Holds lines. */
export default class Cart {  // <- def class Cart +13
  limit = 10;  // <- def field Cart.limit
  onChange = () => {};  // <- def method Cart.onChange

  constructor() {  // <- def method Cart.constructor +2
    const lines = [];
  }

  async checkout(card) {  // <- def method Cart.checkout +4
    const ids = this.lines.map((line) => line.id);
    const charge = () => card;  // <- def function Cart.checkout.charge
    const retry = useCallback(() => charge(), []);  // <- def function Cart.checkout.retry
  }
}

export const Badge = memo(() => <b>new</b>);  // <- def function Badge
const Price = React.memo(React.forwardRef(function Price() {}));  // <- def function Price

function* lines() {}  // <- def function lines

Order.prototype.ship = function ship() {};  // <- def method Order.ship
exports.refund = function () {};  // <- def function refund
app.use = function () {};  // <- def method app.use
module.exports = function createShop() {};  // <- def function createShop

const api = {  // <- def constant api +4
  get() {},  // <- def method api.get
  orders: { list: () => [] },  // <- def method api.orders.list
  timeout: 5,
};
