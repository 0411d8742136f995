local json = require("json")

local M = {}
local TAX_RATE = 0.2
M.limit = 10

--- Rounds to cents.
local function round(amount)
  local cents = amount * 100
  return cents
end

function M.new() end

function M.cart:checkout(card)
  local charge = function() end
end

M.refund = function() end

local handlers = {
  open = function() end,
}

for index = 1, 3 do
  local square = index * index
end

return M
