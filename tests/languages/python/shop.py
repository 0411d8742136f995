"""A shop."""

import functools
import sys

TAX_RATE = 0.2  # <- def constant TAX_RATE
width, height = 1, 2  # <- def variable width; def variable height
low = high = 0  # <- def variable low; def variable high

if sys.platform == "linux":
    backend: str = "epoll"  # <- def variable backend


# Holds lines.
# Not thread-safe.
class Cart:  # <- def class Cart +19
    limit: int = 10  # <- def field Cart.limit

    class Line:  # <- def class Cart.Line +1
        price = 0  # <- def field Cart.Line.price

    @property  # <- def method Cart.total +3
    def total(self):
        subtotal = 0
        return subtotal + 1  # before tax
        # A note that trails the body.

    # Pays.
    @staticmethod  # <- def method Cart.checkout +6
    @functools.cache
    async def checkout(card):
        def charge():  # <- def function Cart.checkout.charge +1
            return card

        return charge
