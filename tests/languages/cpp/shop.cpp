#include <vector>

class Order;

namespace shop::core {  // <- def module shop.core +32

constexpr int kLimit = 10;  // <- def constant shop.core.kLimit
using Money = long;  // <- def type shop.core.Money

enum class Status { Open, Paid };  // <- def enum shop.core.Status; def field shop.core.Status.Open; def field shop.core.Status.Paid

// Holds lines.
template <typename T>  // <- def class shop.core.Cart +15
class Cart : public Base {
 public:
  Cart() = default;  // <- def method shop.core.Cart.Cart
  ~Cart() {}  // <- def method shop.core.Cart.~Cart
  void checkout();
  virtual Money total() const = 0;  // <- def method shop.core.Cart.total
  bool operator<(const Cart& other) const { return true; }  // <- def method shop.core.Cart.operator<
  operator bool() const { return true; }  // <- def method shop.core.Cart.operator bool

 private:
  struct Line {  // <- def struct shop.core.Cart.Line +2
    int price;  // <- def field shop.core.Cart.Line.price
  };
  std::vector<T> lines_;  // <- def field shop.core.Cart.lines_
};

template <typename T>  // <- def method shop.core.Cart.checkout +3
void Cart<T>::checkout() {
  int total = 0;
}

const Money& Order::due() const { return due_; }  // <- def method shop.core.Order.due

}  // namespace shop::core

extern "C" int version() { return 1; }  // <- def function version
