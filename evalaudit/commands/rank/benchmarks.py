"""The overall score beside --by, in which each group counts equally."""

from __future__ import annotations

import math

from evalaudit.arrays import renumber
from evalaudit.errors import counted, quote
from evalaudit.inference.study import ExampleStudy


def weigh_equally(study: ExampleStudy) -> list[str]:
    """Make each metric of the study an average over its groups, and say what was done."""
    by, evidence, sentences = study.dataset.by, list(study.evidence), []
    if by is None or study.dataset.sample.stratum is not None:
        return []
    for place, pooled in enumerate(evidence):
        present, stratum = renumber(by.codes[pooled.examples])
        metric, groups = pooled.metric, f"{counted(len(present), 'group')} of {quote(by.column)}"
        averaged = pooled.redesigned(pooled.sample._replace(stratum=stratum))
        pairs = zip(averaged.profiles, pooled.profiles, strict=True)
        if not metric.allows_strata or (study.dataset.by_class and metric.needs == "classes"):
            how = f"is over all examples, since it cannot be averaged over the {groups}"
        elif any(math.isnan(ours.value) and not math.isnan(whole.value) for ours, whole in pairs):
            how = f"is over all examples, since it is undefined in some of the {groups}"
        else:
            evidence[place] = pooled if len(present) == pooled.n else averaged
            how = f"is the average of the {groups}, weighted equally whatever their size"
        sentences.append(f"The overall {pooled.units.title} {how}.")
    study.evidence = evidence
    return sentences
