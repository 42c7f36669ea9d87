"""Tables to a dataset: what the columns mean, which rows are whose, and how they pair."""
