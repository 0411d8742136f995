defmodule Shop.Cart do
  @moduledoc "Holds lines."
  import Enum

  @limit 10
  @type money :: integer
  @callback pay(money) :: :ok
  defstruct [:owner, lines: []]

  # Pays.
  @doc """
  Charges the card.
  """
  @spec checkout(map) :: :ok
  def checkout(cart) when is_map(cart) do
    total = 0
  end

  defp empty, do: []

  defmacro cents(amount), do: amount

  defmodule Line do
    def price(line), do: line
  end
end

defprotocol Payable do
  def due(item)
end

defimpl Payable, for: Shop.Cart do
  def due(_cart), do: 0
end
