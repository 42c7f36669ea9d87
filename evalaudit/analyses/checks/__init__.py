"""The checks that `check` runs. Each takes an Audit and returns a Check."""
