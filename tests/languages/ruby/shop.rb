require "json"

TAX_RATE = 0.2  # <- def constant TAX_RATE

module Shop  # <- def module Shop +26
  VERSION = "1"  # <- def constant Shop.VERSION

  def self.open; end  # <- def method Shop.open

  def helper; end  # <- def method Shop.helper

  # Holds lines.
  class Cart < Base  # <- def class Shop.Cart +17
    LIMIT = 10  # <- def field Shop.Cart.LIMIT
    attr_reader :lines, :owner  # <- def field Shop.Cart.lines; def field Shop.Cart.owner

    def checkout(card)  # <- def method Shop.Cart.checkout +2
      total = 0
    end

    def owner=(owner); end  # <- def method Shop.Cart.owner=

    private def empty?  # <- def method Shop.Cart.empty? +2
      true
    end

    class << self
      def build; end  # <- def method Shop.Cart.build
    end
  end
end

class Shop::Order  # <- def class Shop.Order +2
  def self.find(id); end  # <- def method Shop.Order.find
end

Line = Struct.new(:sku) do  # <- def class Line +2; def field Line.sku
  def price; end  # <- def method Line.price
end

def main; end  # <- def function main

RSpec.describe "a cart" do  # <- def test a cart +4
  let(:cart) { 1 }  # <- def method cart

  it("starts empty") { cart }  # <- def test a cart.starts empty
end
