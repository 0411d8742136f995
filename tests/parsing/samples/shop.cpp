#include <vector>

class Order;

namespace shop::core {

constexpr int kLimit = 10;
using Money = long;

enum class Status { Open, Paid };

// Holds lines.
template <typename T>
class Cart : public Base {
 public:
  Cart() = default;
  ~Cart() {}
  void checkout();
  virtual Money total() const = 0;
  bool operator<(const Cart& other) const { return true; }
  operator bool() const { return true; }

 private:
  struct Line {
    int price;
  };
  std::vector<T> lines_;
};

template <typename T>
void Cart<T>::checkout() {
  int total = 0;
}

const Money& Order::due() const { return due_; }

}  // namespace shop::core

extern "C" int version() { return 1; }
