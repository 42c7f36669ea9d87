"""Simulations with known truth, run through the Python API. `make calibrate` runs them all."""
