"""A gate as one table, with a row for each rule."""

from evalaudit.render.grids import Grid, Row, pruned
from evalaudit.results.types import Result, Rule
from evalaudit.results.units import RelativeUnits, percent


def headline(result: Result) -> str:
    assert result.gate is not None
    allowed = result.gate.outcome == "inconclusive" and not result.gate.blocks
    word = {"pass": "passed", "fail": "failed"}.get(result.gate.outcome, "inconclusive")
    return f"Gate {word} (allowed)" if allowed else f"Gate {word}"


def name_of(rule: Rule, with_candidate: bool) -> str:
    name = f"{rule.candidate}: {rule.metric}" if with_candidate else rule.metric
    return name if rule.group is None else f"{name} where {rule.group}"


def gate_grid(result: Result) -> Grid:
    assert result.gate is not None
    rules, level = result.gate.rules, percent(result.confidence)
    has_several = len({rule.candidate for rule in rules}) > 1
    rows = [
        Row([name_of(rule, has_several), *_cells(result, rule), rule.outcome], tone=rule.outcome)
        for rule in rules
    ]
    names = ["baseline", "candidate", f"change ({level})"]
    if result.gate.rule == "at":
        names = ["", "score", f"{level} interval"]
    is_in_points = any(
        rule.baseline is not None and result.units(rule.metric).is_rate and not rule.is_relative
        for rule in rules
    )
    footnote = "Changes in rates are in points." if is_in_points else ""
    header = ["rule", *names, "bar", "outcome"]
    return pruned(Grid(headline(result), header, rows, footnote=footnote))


def _cells(result: Result, rule: Rule) -> list[str]:
    assert result.gate is not None
    units = result.units(rule.metric)
    scale = RelativeUnits.of(units) if rule.is_relative else units
    digits, is_pair = scale.digits(rule.estimate, rule.low, rule.high), rule.baseline is not None
    interval = scale.interval(rule.low, rule.high, digits, is_pair)
    beyond, short = (">", "<")[:: units.sign]
    if not is_pair:
        score = units.score(rule.estimate, digits)
        return ["", score, interval, f"{beyond} {units.score(rule.bar)}"]
    own = digits
    if rule.is_relative:
        size = abs(rule.baseline_value or 0)
        own = units.digits(*(end * size for end in (rule.low, rule.high) if end is not None))
    if rule.low is None or rule.high is None:
        own = units.digits(0, rule.baseline_value, rule.candidate_value)
    is_lenient = result.gate.rule == "no-regression" or rule.group is not None
    return [
        units.score(rule.baseline_value, own),
        units.score(rule.candidate_value, own),
        f"{scale.number(rule.estimate, digits, True)} ({interval})",
        f"{f'not {short}' if is_lenient else beyond} {scale.number(rule.bar, signed=True)}",
    ]
