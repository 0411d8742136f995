<?php

namespace Example\Shop;

use Example\Card;

const TAX_RATE = 0.2;
define('RETRIES', 3);
$debug = false;

/** Holds lines. */
#[Entity]
final class Cart
{
    public const LIMIT = 10;
    private array $lines = [];

    public function __construct(private string $owner) {}

    public function checkout(Card $card): void
    {
        $total = 0;
        $charge = fn () => $card;
    }
}

interface Payable
{
    public function pay(): void;
}

trait Audited {}

enum Status
{
    case Open;
}

function main() {}
