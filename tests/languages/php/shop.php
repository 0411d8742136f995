<?php

namespace Example\Shop;

use Example\Card;

const TAX_RATE = 0.2;  // <- def constant TAX_RATE
define('RETRIES', 3);  // <- def constant RETRIES
$debug = false;  // <- def variable debug

/** Holds lines. */
#[Entity]  // <- def class Cart +13
final class Cart
{
    public const LIMIT = 10;  // <- def field Cart.LIMIT
    private array $lines = [];  // <- def field Cart.lines

    public function __construct(private string $owner) {}  // <- def method Cart.__construct; def field Cart.owner

    public function checkout(Card $card): void  // <- def method Cart.checkout +4
    {
        $total = 0;
        $charge = fn () => $card;  // <- def function Cart.checkout.charge
    }
}

interface Payable  // <- def interface Payable +3
{
    public function pay(): void;  // <- def method Payable.pay
}

trait Audited {}  // <- def trait Audited

enum Status  // <- def enum Status +3
{
    case Open;  // <- def field Status.Open
}

function main() {}  // <- def function main
