package shop

import "fmt"

const TaxRate = 0.2

const (
	// Open is the first state.
	Open = iota
	Paid
)

var low, high int

type Money = int

type ID string

// Cart holds lines.
type Cart[T any] struct {
	Lines []T
	x, y  int
}

type Payable interface {
	Pay(amount Money) error
}

func (c *Cart[T]) Checkout() {
	var receipt struct{ id int }
	fmt.Println(receipt)
}

func New() {}

var hook = func() {
	var local int
}
