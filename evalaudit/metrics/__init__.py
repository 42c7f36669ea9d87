"""Per-example statistics, and each metric as a function of them."""
