use std::fmt;

pub const TAX_RATE: f64 = 0.2;  // <- def constant TAX_RATE
static mut COUNT: u32 = 0;  // <- def variable COUNT
type Money = u64;  // <- def type Money

/// Holds lines.
#[derive(Debug)]  // <- def struct Cart +6
// Cloning is cheap.
#[derive(Clone)]
pub struct Cart<T> {
    #[allow(dead_code)]  // <- def field Cart.lines +1
    lines: Vec<T>,
}

enum Status {  // <- def enum Status +3
    Open,  // <- def field Status.Open
    Paid { at: u64 },  // <- def field Status.Paid; def field Status.Paid.at
}

trait Payable {  // <- def trait Payable +3
    type Receipt;  // <- def type Payable.Receipt
    fn pay(&self);  // <- def method Payable.pay
}

impl<T> Cart<T> {
    const LIMIT: usize = 10;  // <- def field Cart.LIMIT

    #[inline]  // <- def method Cart.checkout +4
    pub fn checkout(&self) {
        let total = 0;
        fn charge() {}  // <- def function Cart.checkout.charge
    }
}

impl<'a, T> fmt::Display for &'a crate::Cart<T> {
    fn fmt(&self) {}  // <- def method Cart.fmt
}

mod elsewhere;

mod tax {  // <- def module tax +2
    pub fn apply() {}  // <- def function tax.apply
}

macro_rules! cents {  // <- def macro cents +2
    () => {};
}

cfg_net! {
    /// Connects.
    pub fn connect() {}  // <- def function connect
}
