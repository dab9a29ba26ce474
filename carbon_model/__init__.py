"""Arithmetic on seconds and watts: the paper's model, the SCI standard, places and grids."""

import lazy_loader

# The names are in __init__.pyi. They load on first use, since some need pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
