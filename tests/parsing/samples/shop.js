import { memo } from "react";
const fs = require("fs");
const { join } = require("path"), retries = 3;

export const TAX_RATE = 0.2;
let low = 1, high = 2;

/** Holds lines. */
export default class Cart {
  limit = 10;
  onChange = () => {};

  constructor() {
    const lines = [];
  }

  async checkout(card) {
    const ids = this.lines.map((line) => line.id);
    const charge = () => card;
    const retry = useCallback(() => charge(), []);
  }
}

export const Badge = memo(() => <b>new</b>);
const Price = React.memo(React.forwardRef(function Price() {}));

function* lines() {}

Order.prototype.ship = function ship() {};
exports.refund = function () {};
app.use = function () {};
module.exports = function createShop() {};

const api = {
  get() {},
  orders: { list: () => [] },
  timeout: 5,
};
