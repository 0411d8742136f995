package com.example.shop

import java.util.UUID

const val TAX_RATE = 0.2  // <- def constant TAX_RATE
var debug = false  // <- def variable debug
typealias Money = Long  // <- def type Money

/** Holds lines. */
@Entity  // <- def class Cart +21
class Cart(val owner: String, size: Int) {  // <- def field Cart.owner
    private val lines = listOf<Int>()  // <- def field Cart.lines
    val total: Money  // <- def method Cart.total +1
        get() = 0

    init {
        val seed = 1
    }

    constructor() : this("", 0)  // <- def method Cart.constructor

    @Synchronized  // <- def method Cart.checkout +4
    fun checkout() {
        val receipt = 0
        fun charge() {}  // <- def function Cart.checkout.charge
    }

    companion object {
        fun build() = Cart()  // <- def method Cart.build
    }
}

interface Payable {  // <- def interface Payable +2
    fun pay()  // <- def method Payable.pay
}

enum class Status { OPEN, PAID }  // <- def enum Status; def field Status.OPEN; def field Status.PAID

object Registry {  // <- def class Registry +2
    fun clear() {}  // <- def method Registry.clear
}

fun Cart.describe() = owner  // <- def method Cart.describe

fun main() {}  // <- def function main
