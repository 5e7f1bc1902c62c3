"""Tests the front end against NumPy, on random programs that both can run.

The interpreter shares the front end with every back end, so it cannot notice a fault there. These
programs are about what the front end alone decides: views, aliases, writes in place, lists, loops
and branches. They draw nothing, and their arithmetic is exact, so the results must be equal.
"""
