package com.example.shop

import java.util.UUID

const val TAX_RATE = 0.2
var debug = false
typealias Money = Long

/** Holds lines. */
@Entity
class Cart(val owner: String, size: Int) {
    private val lines = listOf<Int>()
    val total: Money
        get() = 0

    init {
        val seed = 1
    }

    constructor() : this("", 0)

    @Synchronized
    fun checkout() {
        val receipt = 0
        fun charge() {}
    }

    companion object {
        fun build() = Cart()
    }
}

interface Payable {
    fun pay()
}

enum class Status { OPEN, PAID }

object Registry {
    fun clear() {}
}

fun Cart.describe() = owner

fun main() {}
