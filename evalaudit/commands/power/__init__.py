"""How many examples do I need? What can this set detect?"""

from evalaudit.call import Call
from evalaudit.commands.power.labels import LabelQuestion
from evalaudit.commands.power.plans import from_numbers, from_pilot
from evalaudit.commands.power.question import Question
from evalaudit.reading.selection import Needs
from evalaudit.results.types import PowerResult
from evalaudit.settings.data import Columns, Design, Sources

_ABOUT_FILES = [option.name for group in (Sources, Columns, Design) for option in group.options()]
_READ_FROM_A_PILOT = ("accuracy", "disagreement", "sd", "cluster_size", "icc")


def run(call: Call) -> PowerResult:
    if call.inputs:
        call.planning.refuse(_READ_FROM_A_PILOT, "with a pilot file, from which it is read")
        loaded = call.load(Needs(judged=True), one_metric=True)
        matches = loaded.pairs(call.gating.baseline)
        plan = from_pilot(loaded.examples(call.command), matches, call.inference)
    else:
        about_scores = ["positive", "threshold", "range", "match", "direction", "probability_of"]
        call.refuse([*_ABOUT_FILES, "baseline", *about_scores], "without a pilot file")
        plan = from_numbers(call.planning, call.scoring, call.inference.confidence)
    kind = Question if plan.labels is None else LabelQuestion
    question = kind(plan, call.planning, call.gating.margin, call.inference.confidence)
    answer = question.answer()
    parts = question.sentences, question.cluster_limit, question.draw_limit, plan.remarks
    summary = [sentence for part in parts for sentence in part(answer)]
    fields = call.fields(plan.pilots, [plan.units], plan.cautions)
    return PowerResult(power=answer, summary=summary, **fields)
