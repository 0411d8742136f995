import type { Card } from "./card";

export type Money = { cents: number };  // <- def type Money; def field Money.cents

export interface Payable {  // <- def interface Payable +3
  due: Money;  // <- def field Payable.due
  pay(card: { number: string }): void;  // <- def method Payable.pay
}

export enum Status {  // <- def enum Status +3
  Open,  // <- def field Status.Open
  Paid = "paid",  // <- def field Status.Paid
}

@Injectable()  // <- def class Cart +12
export abstract class Cart<T> {
  private readonly limit: number = 10;  // <- def field Cart.limit
  onChange = (): void => {};  // <- def method Cart.onChange

  abstract total(): Money;  // <- def method Cart.total

  // Pays.
  @Logged()  // <- def method Cart.checkout +3
  checkout(card: Card): void {
    const receipt = card;
  }
}

export namespace Shop.Tax {  // <- def module Shop.Tax +6
  export const RATE = 0.2;  // <- def constant Shop.Tax.RATE
  const floor = 1;  // <- def constant Shop.Tax.floor
  export function apply(money: Money): Money {  // <- def function Shop.Tax.apply +2
    return money;
  }
}

declare function track(event: string): void;  // <- def function track
declare const VERSION: string;  // <- def constant VERSION
export const round = ((cents) => cents) satisfies Rounder;  // <- def function round
