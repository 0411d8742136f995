import type { Card } from "./card";

export type Money = { cents: number };

export interface Payable {
  due: Money;
  pay(card: { number: string }): void;
}

export enum Status {
  Open,
  Paid = "paid",
}

@Injectable()
export abstract class Cart<T> {
  private readonly limit: number = 10;
  onChange = (): void => {};

  abstract total(): Money;

  // Pays.
  @Logged()
  checkout(card: Card): void {
    const receipt = card;
  }
}

export namespace Shop.Tax {
  export const RATE = 0.2;
  const floor = 1;
  export function apply(money: Money): Money {
    return money;
  }
}

declare function track(event: string): void;
declare const VERSION: string;
export const round = ((cents) => cents) satisfies Rounder;
