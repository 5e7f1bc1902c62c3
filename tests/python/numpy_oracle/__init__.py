"""Tests the front end against Python and NumPy, on random programs that both can run.

The interpreter shares the front end with every back end, so it cannot notice a fault there. These
programs draw nothing, and are about what the front end alone decides. There are three families:

    views    views, aliases and writes in place, with the language's own names (statements.py)
    calls    NumPy's functions, masks and types, as NumPy's users write them (calls.py)
    control  early exits, lists, dicts and vmap, likewise (control.py)

Arithmetic is exact but for the last call of a chain, so values, shapes and types must all agree.
"""
