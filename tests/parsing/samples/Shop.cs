using System;

namespace Example.Shop;

public delegate void Changed(int count);

/// <summary>Holds lines.</summary>
[Serializable]
public class Cart
{
    private const int Limit = 10;
    int low, high;
    public event Changed OnChange;
    public string Owner { get; set; }
    public int Total => low + high;
    public int this[int index] { get { return index; } }

    public Cart() { }

    [Obsolete]
    public void Checkout()
    {
        var total = 0;
        void Charge() { }
    }

    public static Cart operator +(Cart left, Cart right) => left;
}

interface IPayable
{
    void Pay();
}

enum Status { Open, Paid }

struct Money { }

record Line(string Sku);
