"""What people's labels show about a judge."""

from collections.abc import Iterator, Sequence

from evalaudit.errors import counted
from evalaudit.results.sentences import MOST_SENTENCES, listed
from evalaudit.results.types import Comparison, Model
from evalaudit.results.units import Units


def of_judge(models: Sequence[Model], pairs: Sequence[Comparison], units: Units) -> Iterator[str]:
    judged = [(model, model.judge) for model in models if model.judge and model.judge["worth"]]
    for model, judge in judged if len(judged) <= MOST_SENTENCES else ():
        digits = units.digits(model.low, model.high)
        worth = f" With the judge's help, they are as precise as {judge['worth']:,} would be alone."
        own = judge_units(model, units).score(judge["estimate"], digits)
        yield (
            f"The judge gives {model.name} {own}. "
            f"People would give {units.score(model.estimate, digits)}, going by "
            f"{counted(judge['labelled'], 'human label')}.{'' if judge['adds_nothing'] else worth}"
        )
    if useless := [model.name for model, judge in judged if judge["adds_nothing"]]:
        is_whole = all(judge["labelled"] >= (model.n or 0) for model, judge in judged)
        cause = "every example has a label" if is_whole else "the human labels alone say as much"
        yield f"The judge adds nothing for {listed(useless, MOST_SENTENCES)}: {cause}."
    for pair in pairs[:MOST_SENTENCES]:
        if pair.judge is not None:
            yield from _of_favour(pair, units)


def judge_units(model: Model, units: Units) -> Units:
    """A judge's ratings are no rate, even where people's grades are."""
    assert model.judge is not None
    return units._replace(is_rate=units.is_rate and 0 <= (model.judge["estimate"] or 0) <= 1)


def _of_favour(pair: Comparison, units: Units) -> Iterator[str]:
    assert pair.judge is not None
    favour, low, high = pair.judge["favour"], pair.judge["favour_low"], pair.judge["favour_high"]
    if favour is None or low is None or high is None:
        return
    digits = units.digits(low, high)
    effect = (
        f"{units.amount(favour, digits, True)} (interval {units.interval(low, high, digits, True)})"
    )
    start = f"The judge is not shown to favour {pair.candidate} or {pair.baseline}"
    if low > 0 or high < 0:
        is_candidate = favour * units.sign > 0
        first, second = (pair.candidate, pair.baseline)[:: 1 if is_candidate else -1]
        verb = "overrates" if units.higher_is_better is None else "favours"
        start = f"The judge {verb} {first} against {second}"
    difference = f"{pair.candidate} minus {pair.baseline}"
    yield f"{start}: it moves {difference} by {effect}. The result is corrected for that."
