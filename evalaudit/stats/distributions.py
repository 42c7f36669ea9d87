"""Normal, t, chi-squared and F probabilities. scipy is imported only where it is needed."""

import math
from collections.abc import Callable
from statistics import NormalDist

# Beyond this a two-sided normal tail is under 1e-299, near the smallest float.
LARGEST_Z = 37.0


def normal_cdf(z: float) -> float:
    return math.erfc(-z / math.sqrt(2)) / 2


def p_from_z(z: float) -> float:
    """The two-sided normal tail."""
    return math.erfc(min(abs(z), LARGEST_Z) / math.sqrt(2))


def z_from_p(p: float) -> float:
    """The z whose two-sided tail is p."""
    return min(abs(NormalDist().inv_cdf(max(p, 1e-300) / 2)), LARGEST_Z)


def t_from_z(z: float, df: float) -> float:
    """The t quantile with the same tail as z."""
    if df > 50 * max(z * z, 4):
        # Fisher's expansion is good to 1e-8 here, and spares the import.
        first = (z**3 + z) / 4
        second = (5 * z**5 + 16 * z**3 + 3 * z) / 96
        third = (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384
        return z + (first + (second + third / df) / df) / df
    from scipy.special import stdtrit

    t = abs(float(stdtrit(df, p_from_z(z) / 2)))
    return t if t < 1e100 else 1e100


def z_from_t(t: float, df: float) -> float:
    if math.isinf(df):
        return t
    from scipy.special import stdtr

    return z_from_p(2 * float(stdtr(df, -abs(t))))


def chi_squared_ratio(z: float, df: float) -> float:
    """The quantile of chi-squared / df at normal score z."""
    from scipy.special import chdtri

    return float(chdtri(df, normal_cdf(-z))) / df


def f_tail(f: float, df_between: float, df_within: float) -> float:
    """The upper tail of F."""
    from scipy.special import fdtrc

    return float(fdtrc(df_between, df_within, f))


def boundary(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Bisect for the last point, on the way from `inside` to `outside`, at which `holds`."""
    for _ in range(44):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def last_positive(excess: Callable[[float], float], inside: float, outside: float) -> float:
    """As `boundary` for `excess > 0`, where it falls from `inside` up to `outside`.

    False position, with Anderson and Björck's scaling, needs a fifth of the steps on a smooth
    function. It gives way to bisection wherever three steps have not halved the bracket.
    """
    tolerance = (outside - inside) * 2.0**-44
    if not tolerance or not (above := excess(inside + tolerance)) > 0:
        return inside
    inside, below, widths = inside + tolerance, excess(outside), [math.inf] * 3
    is_level = False
    while (width := outside - inside) > tolerance:
        is_smooth = -math.inf < below <= 0 < above < math.inf and width < widths[-3] / 2
        step = width * (above / (above - below) if is_smooth and not is_level else 0.5)
        point = inside + min(max(step, tolerance / 2), width - tolerance / 2)
        if (found := excess(point)) > 0:
            below *= 1 - found / above if found < above else 0.5
            inside, above = point, found
        else:
            above *= 1 - found / below if found > below else 0.5
            # A second zero shows a level stretch, which says nothing of where it starts.
            is_level |= found == below == 0
            outside, below = point, found
        widths.append(width)
    return inside
