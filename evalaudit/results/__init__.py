"""Frozen results, the gate, and the sentences that explain them."""
