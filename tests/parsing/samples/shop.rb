require "json"

TAX_RATE = 0.2

module Shop
  VERSION = "1"

  def self.open; end

  def helper; end

  # Holds lines.
  class Cart < Base
    LIMIT = 10
    attr_reader :lines, :owner

    def checkout(card)
      total = 0
    end

    def owner=(owner); end

    private def empty?
      true
    end

    class << self
      def build; end
    end
  end
end

class Shop::Order
  def self.find(id); end
end

Line = Struct.new(:sku) do
  def price; end
end

def main; end
