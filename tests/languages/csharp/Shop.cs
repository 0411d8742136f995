using System;

namespace Example.Shop;

public delegate void Changed(int count);  // <- def type Changed

/// <summary>Holds lines.</summary>
[Serializable]  // <- def class Cart +20
public class Cart
{
    private const int Limit = 10;  // <- def field Cart.Limit
    int low, high;  // <- def field Cart.low; def field Cart.high
    public event Changed OnChange;  // <- def field Cart.OnChange
    public string Owner { get; set; }  // <- def field Cart.Owner
    public int Total => low + high;  // <- def method Cart.Total
    public int this[int index] { get { return index; } }  // <- def method Cart.this

    public Cart() { }  // <- def method Cart.Cart

    [Obsolete]  // <- def method Cart.Checkout +5
    public void Checkout()
    {
        var total = 0;
        void Charge() { }  // <- def function Cart.Checkout.Charge
    }

    public static Cart operator +(Cart left, Cart right) => left;  // <- def method Cart.+
}

interface IPayable  // <- def interface IPayable +3
{
    void Pay();  // <- def method IPayable.Pay
}

enum Status { Open, Paid }  // <- def enum Status; def field Status.Open; def field Status.Paid

struct Money { }  // <- def struct Money

record Line(string Sku);  // <- def class Line; def field Line.Sku
