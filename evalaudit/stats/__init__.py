"""Intervals, tests, resampling, power and multiplicity: numpy in, numpy out."""
