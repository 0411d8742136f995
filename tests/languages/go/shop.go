package shop

import "fmt"

const TaxRate = 0.2  // <- def constant TaxRate

const (
	// Open is the first state.
	Open = iota  // <- def constant Open
	Paid  // <- def constant Paid
)

var low, high int  // <- def variable low; def variable high

type Money = int  // <- def type Money

type ID string  // <- def type ID

// Cart holds lines.
type Cart[T any] struct {  // <- def struct Cart +3
	Lines []T  // <- def field Cart.Lines
	x, y  int  // <- def field Cart.x; def field Cart.y
}

type Payable interface {  // <- def interface Payable +2
	Pay(amount Money) error  // <- def method Payable.Pay
}

func (c *Cart[T]) Checkout() {  // <- def method Cart.Checkout +3
	var receipt struct{ id int }
	fmt.Println(receipt)
}

func New() {}  // <- def function New

var hook = func() {  // <- def function hook +2
	var local int
}
