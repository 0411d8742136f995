package com.example.shop;

import java.util.List;

/** Holds lines. */
@Entity  // <- def class Cart +19
public class Cart {
    private static final int LIMIT = 10;  // <- def field Cart.LIMIT
    int low, high;  // <- def field Cart.low; def field Cart.high

    public Cart() {}  // <- def method Cart.Cart

    @Override  // <- def method Cart.checkout +6
    public void checkout(Card card) {
        int total = 0;
        new Runnable() {
            public void run() {}  // <- def method Cart.checkout.run
        };
    }

    enum Status {  // <- def enum Cart.Status +3
        OPEN,  // <- def field Cart.Status.OPEN
        PAID  // <- def field Cart.Status.PAID
    }
}

interface Payable {  // <- def interface Payable +4
    int RETRIES = 3;  // <- def field Payable.RETRIES

    void pay();  // <- def method Payable.pay
}

record Line(String sku, int price) {  // <- def class Line +2; def field Line.sku; def field Line.price
    Line {}  // <- def method Line.Line
}

@interface Audited {  // <- def interface Audited +2
    String by();  // <- def method Audited.by
}
