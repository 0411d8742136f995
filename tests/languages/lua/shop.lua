local json = require("json")

local M = {}  -- <- def variable M
local TAX_RATE = 0.2  -- <- def constant TAX_RATE
M.limit = 10  -- <- def variable M.limit

--- Rounds to cents.
local function round(amount)  -- <- def function round +3
  local cents = amount * 100
  return cents
end

function M.new() end  -- <- def function M.new

function M.cart:checkout(card)  -- <- def method M.cart.checkout +2
  local charge = function() end  -- <- def function M.cart.checkout.charge
end

M.refund = function() end  -- <- def function M.refund

local handlers = {  -- <- def variable handlers +2
  open = function() end,  -- <- def function handlers.open
}

for index = 1, 3 do
  local square = index * index
end

return M
