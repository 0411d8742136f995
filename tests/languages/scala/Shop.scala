package com.example.shop

import scala.util.Try

val TaxRate = 0.2  // <- def constant TaxRate
type Money = Long  // <- def type Money

/** Holds lines. */
@deprecated  // <- def class Cart +8
class Cart(val owner: String, size: Int) {  // <- def field Cart.owner
  var limit = 10  // <- def field Cart.limit

  def checkout(): Unit = {  // <- def method Cart.checkout +3
    val total = 0
    def charge() = total  // <- def function Cart.checkout.charge
  }
}

case class Line(sku: String)  // <- def class Line; def field Line.sku

trait Payable {  // <- def trait Payable +3
  val due: Money  // <- def field Payable.due
  def pay(): Unit  // <- def method Payable.pay
}

object Registry:  // <- def class Registry +2
  def clear(): Unit =  // <- def method Registry.clear +1
    println("cleared")

// The states of an order.
enum Status:  // <- def enum Status +1
  case Open, Paid  // <- def field Status.Open; def field Status.Paid

def main(): Unit = ()  // <- def function main
