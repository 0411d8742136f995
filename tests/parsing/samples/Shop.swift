import Foundation

let taxRate = 0.2
var debug = false
typealias Money = Int

/// Holds lines.
@MainActor
final class Cart {
    var lines: [Int] = []
    var total: Money {
        let sum = 0
        return sum
    }

    init() {}
    deinit {}
    subscript(index: Int) -> Int { index }
}

extension Cart: Payable {
    @discardableResult
    func checkout() -> Bool {
        let receipt = true
        return receipt
    }
}

protocol Payable {
    associatedtype Receipt
    var due: Money { get }
    func pay()
}

struct Line {
    static func == (left: Line, right: Line) -> Bool { true }
}

enum Status {
    case open, paid(Int)
    case refunded
}

func main() {}
