package com.example.shop

import scala.util.Try

val TaxRate = 0.2
type Money = Long

/** Holds lines. */
@deprecated
class Cart(val owner: String, size: Int) {
  var limit = 10

  def checkout(): Unit = {
    val total = 0
    def charge() = total
  }
}

case class Line(sku: String)

trait Payable {
  val due: Money
  def pay(): Unit
}

object Registry:
  def clear(): Unit =
    println("cleared")

// The states of an order.
enum Status:
  case Open, Paid

def main(): Unit = ()
