"""A simulated goal is missed when it is off by more than three Monte Carlo standard errors."""

import math

import numpy as np


def _slack(events, goal):
    return 3 * math.sqrt(goal * (1 - goal) / len(events))


def at_least(events, goal):
    return bool(np.mean(events) >= goal - _slack(events, goal))


def at_most(events, goal):
    return bool(np.mean(events) <= goal + _slack(events, goal))


def verdict(met):
    return "met" if met else "**missed**"
