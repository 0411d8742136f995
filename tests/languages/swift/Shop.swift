import Foundation

let taxRate = 0.2  // <- def constant taxRate
var debug = false  // <- def variable debug
typealias Money = Int  // <- def type Money

/// Holds lines.
@MainActor  // <- def class Cart +11
final class Cart {
    var lines: [Int] = []  // <- def field Cart.lines
    var total: Money {  // <- def method Cart.total +3
        let sum = 0
        return sum
    }

    init() {}  // <- def method Cart.init
    deinit {}  // <- def method Cart.deinit
    subscript(index: Int) -> Int { index }  // <- def method Cart.subscript
}

extension Cart: Payable {
    @discardableResult  // <- def method Cart.checkout +4
    func checkout() -> Bool {
        let receipt = true
        return receipt
    }
}

protocol Payable {  // <- def interface Payable +4
    associatedtype Receipt  // <- def type Payable.Receipt
    var due: Money { get }  // <- def field Payable.due
    func pay()  // <- def method Payable.pay
}

struct Line {  // <- def struct Line +2
    static func == (left: Line, right: Line) -> Bool { true }  // <- def method Line.==
}

enum Status {  // <- def enum Status +3
    case open, paid(Int)  // <- def field Status.open; def field Status.paid
    case refunded  // <- def field Status.refunded
}

func main() {}  // <- def function main
