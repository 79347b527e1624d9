"""A module for each topic method. `topics/registry.py` lists them."""
