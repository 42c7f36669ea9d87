"""From a dataset and a metric to estimates, comparisons, groups, gates and warnings."""
