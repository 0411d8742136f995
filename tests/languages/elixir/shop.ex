defmodule Shop.Cart do  # <- def module Shop.Cart +25
  @moduledoc "Holds lines."
  import Enum

  @limit 10  # <- def constant Shop.Cart.limit
  @type money :: integer  # <- def type Shop.Cart.money
  @callback pay(money) :: :ok  # <- def function Shop.Cart.pay
  defstruct [:owner, lines: []]  # <- def field Shop.Cart.owner; def field Shop.Cart.lines

  # Pays.
  @doc """
  Charges the card.
  """
  @spec checkout(map) :: :ok
  def checkout(cart) when is_map(cart) do  # <- def function Shop.Cart.checkout +2
    total = 0
  end

  defp empty, do: []  # <- def function Shop.Cart.empty

  defmacro cents(amount), do: amount  # <- def macro Shop.Cart.cents

  defmodule Line do  # <- def module Shop.Cart.Line +2
    def price(line), do: line  # <- def function Shop.Cart.Line.price
  end
end

defprotocol Payable do  # <- def interface Payable +2
  def due(item)  # <- def method Payable.due
end

defimpl Payable, for: Shop.Cart do  # <- def module Payable.Shop.Cart +2
  def due(_cart), do: 0  # <- def function Payable.Shop.Cart.due
end

defmodule CartTest do  # <- def module CartTest +5
  describe "a new cart" do  # <- def test CartTest.a new cart +3
    test "is empty" do  # <- def test CartTest.a new cart.is empty +1
    end
  end
end
