#!/bin/sh
readonly TAX_RATE=20  # <- def constant TAX_RATE
export SHOP_HOME=/srv/shop  # <- def constant SHOP_HOME
count=0  # <- def variable count
LC_ALL=C sort lines

# Pays.
checkout() {  # <- def function checkout +3
  local total=0
  count=1
}

function cart::clear {  # <- def function cart::clear +2
  :
}
