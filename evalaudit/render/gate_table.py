"""A gate as one table, with a row for each rule."""

from evalaudit.render.grids import MOST_ROWS, Grid, Row, joined_notes, left_out, pruned
from evalaudit.results.types import Figure, Group, Result, Rule
from evalaudit.results.units import RelativeUnits, percent

MOST_REASONS = 2


def headline(result: Result) -> str:
    assert result.gate is not None
    allowed = result.gate.outcome == "inconclusive" and not result.gate.blocks
    word = {"pass": "passed", "fail": "failed"}.get(result.gate.outcome, "inconclusive")
    return f"Gate {word} (allowed)" if allowed else f"Gate {word}"


def name_of(rule: Rule, with_candidate: bool) -> str:
    name = f"{rule.candidate}: {rule.metric}" if with_candidate else rule.metric
    return name if rule.group is None else f"{name} where {rule.group}"


def _worst_first(rules: list[Rule]) -> list[Rule]:
    return sorted(
        rules,
        key=lambda rule: (
            not rule.blocks,
            ["fail", "inconclusive", "pass"].index(rule.outcome),
            -(rule.could_miss or 0),
        ),
    )


def shown_reasons(result: Result, most: int = MOST_REASONS) -> list[str]:
    """The reasons of the worst few rules, and all that is said of the gate as a whole."""
    assert result.gate is not None
    reasons = result.gate.reasons
    given, of_rules = set(reasons), {rule.reason for rule in result.gate.rules}
    own = [rule.reason for rule in _worst_first(result.gate.rules) if rule.reason in given]
    if len(own) > most + 1:
        rest = f"The JSON gives the reasons of {len(own) - most:,} more rules with this outcome."
        own = [*own[:most], rest]
    return [*own, *(reason for reason in reasons if reason not in of_rules)]


def rules_beside_figures(result: Result) -> dict[tuple[str, str, str | None], Rule]:
    """The rules by metric, model and group, if each judges a figure that the report shows anyway.

    Otherwise there are none, and the gate needs a table of its own, as with a relative margin.
    """
    if result.gate is None:
        return {}
    rules = {(rule.metric, rule.candidate, rule.group): rule for rule in result.gate.rules}
    parts: list[tuple[str | None, str | None, Result | Group]] = [(None, None, result)]
    parts += [(own.value, f"{own.by} is {own.value}", own) for own in result.groups]
    found = {}
    for value, where, part in parts:
        named: list[tuple[str, Figure]] = [(pair.candidate, pair) for pair in part.comparisons]
        for name, figure in named or [(model.name, model) for model in part.models]:
            rule = rules.get((figure.metric, name, where))
            if rule and not rule.is_relative and (rule.low, rule.high) == (figure.low, figure.high):
                found[figure.metric, name, value] = rule
    return found if len(found) == len(result.gate.rules) else {}


def gate_grid(result: Result, most: int = MOST_ROWS) -> Grid:
    assert result.gate is not None
    rules, level = result.gate.rules, percent(result.confidence)
    has_several = len({rule.candidate for rule in rules}) > 1
    hidden = left_out(len(rules) - most, "rule")
    if hidden:
        rules, hidden = _worst_first(rules)[:most], f"{hidden} The worst are here."
    rows = [
        Row(
            [
                name_of(rule, has_several),
                *_cells(result, rule),
                bar_text(result, rule),
                rule.outcome,
            ],
            tone=rule.outcome,
        )
        for rule in rules
    ]
    names = ["baseline", "candidate", f"change ({level})"]
    if result.gate.rule == "at":
        names = ["", "score", f"{level} interval"]
    is_in_points = any(
        rule.baseline is not None and result.units(rule.metric).is_rate and not rule.is_relative
        for rule in rules
    )
    footnote = joined_notes(["Changes in rates are in points." if is_in_points else "", hidden])
    header = ["rule", *names, "must be", "outcome"]
    return pruned(Grid(headline(result), header, rows, footnote=footnote))


def bar_text(result: Result, rule: Rule) -> str:
    assert result.gate is not None
    units = result.units(rule.metric)
    beyond, short = ("above", "below")[:: units.sign]
    if rule.baseline is None:
        return f"{beyond} {units.score(rule.bar)}"
    scale = RelativeUnits.of(units) if rule.is_relative else units
    is_lenient = result.gate.rule == "no-regression" or rule.group is not None
    return f"{f'not {short}' if is_lenient else beyond} {scale.number(rule.bar, signed=True)}"


def _cells(result: Result, rule: Rule) -> list[str]:
    units = result.units(rule.metric)
    scale = RelativeUnits.of(units) if rule.is_relative else units
    digits, is_pair = scale.digits(rule.estimate, rule.low, rule.high), rule.baseline is not None
    interval = scale.interval(rule.low, rule.high, digits, is_pair, [rule.bar])
    if not is_pair:
        return ["", units.score(rule.estimate, digits), interval]
    own = digits
    if rule.is_relative:
        size = abs(rule.baseline_value or 0)
        own = units.digits(*(end * size for end in (rule.low, rule.high) if end is not None))
    if rule.low is None or rule.high is None:
        own = units.digits(0, rule.baseline_value, rule.candidate_value)
    return [
        units.score(rule.baseline_value, own),
        units.score(rule.candidate_value, own),
        f"{scale.number(rule.estimate, digits, True)} ({interval})",
    ]
