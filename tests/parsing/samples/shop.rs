use std::fmt;

pub const TAX_RATE: f64 = 0.2;
static mut COUNT: u32 = 0;
type Money = u64;

/// Holds lines.
#[derive(Debug)]
// Cloning is cheap.
#[derive(Clone)]
pub struct Cart<T> {
    #[allow(dead_code)]
    lines: Vec<T>,
}

enum Status {
    Open,
    Paid { at: u64 },
}

trait Payable {
    type Receipt;
    fn pay(&self);
}

impl<T> Cart<T> {
    const LIMIT: usize = 10;

    #[inline]
    pub fn checkout(&self) {
        let total = 0;
        fn charge() {}
    }
}

impl<'a, T> fmt::Display for &'a crate::Cart<T> {
    fn fmt(&self) {}
}

mod elsewhere;

mod tax {
    pub fn apply() {}
}

macro_rules! cents {
    () => {};
}

cfg_net! {
    /// Connects.
    pub fn connect() {}
}
