"""A shop."""

import functools
import sys

TAX_RATE = 0.2
width, height = 1, 2
low = high = 0

if sys.platform == "linux":
    backend: str = "epoll"


# Holds lines.
# Not thread-safe.
class Cart:
    limit: int = 10

    class Line:
        price = 0

    @property
    def total(self):
        subtotal = 0
        return subtotal + 1  # before tax
        # A note that trails the body.

    # Pays.
    @staticmethod
    @functools.cache
    async def checkout(card):
        def charge():
            return card

        return charge
