package com.example.shop;

import java.util.List;

/** Holds lines. */
@Entity
public class Cart {
    private static final int LIMIT = 10;
    int low, high;

    public Cart() {}

    @Override
    public void checkout(Card card) {
        int total = 0;
        new Runnable() {
            public void run() {}
        };
    }

    enum Status {
        OPEN,
        PAID
    }
}

interface Payable {
    int RETRIES = 3;

    void pay();
}

record Line(String sku, int price) {
    Line {}
}

@interface Audited {
    String by();
}
