import 'dart:async';

const taxRate = 0.2;  // <- def constant taxRate
const List<int> sizes = [1, 2];  // <- def constant sizes
late final Cart current;  // <- def variable current
int low = 0, high = 9;  // <- def variable low; def variable high

typedef Visitor = void Function(Cart cart);  // <- def type Visitor

/// Holds lines.
@immutable  // <- def class Cart +27
class Cart<T> extends Base with Audited {
  static const limit = 10;  // <- def field Cart.limit
  final String owner;  // <- def field Cart.owner

  Cart(this.owner);  // <- def method Cart.Cart
  const Cart.empty() : owner = '';  // <- def method Cart.empty
  factory Cart.parse(String text) {  // <- def method Cart.parse +2
    return Cart(text);
  }

  int get total => 0;  // <- def method Cart.total
  set total(int value) {}  // <- def method Cart.total

  @override  // <- def method Cart.checkout +7
  Future<void> checkout(Card card) async {
    final fee = 1;
    void charge() {  // <- def function Cart.checkout.charge +2
      print(fee);
    }
    charge();
  }

  bool operator ==(Object other) => false;  // <- def method Cart.==

  static Cart load() =>  // <- def method Cart.load +1
      Cart.empty();
}

mixin Audited on Base {  // <- def trait Audited +2
  void audit();  // <- def method Audited.audit
}

class Gift = Cart with Audited;  // <- def class Gift

enum Status { open, paid }  // <- def enum Status; def field Status.open; def field Status.paid

extension Money on int {  // <- def class Money +2
  int get cents => this * 100;  // <- def method Money.cents
}

extension on Cart {
  void clear() {}  // <- def method Cart.clear
}

extension type Sku(String code) {}  // <- def class Sku; def field Sku.code

String get version => '1';  // <- def function version

@pragma('vm:entry-point')  // <- def function main +3
void main() {
  var unused = 0;
}
