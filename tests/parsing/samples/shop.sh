#!/bin/sh
readonly TAX_RATE=20
export SHOP_HOME=/srv/shop
count=0
LC_ALL=C sort lines

# Pays.
checkout() {
  local total=0
  count=1
}

function cart::clear {
  :
}
