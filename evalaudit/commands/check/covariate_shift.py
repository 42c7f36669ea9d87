"""Whether live data has the test set's mix of groups."""

from __future__ import annotations

import numpy as np

from evalaudit.arrays import Floats, Ints, effective_n, ratio, renumber, shares, total_by
from evalaudit.commands.check.audit import Audit, skipped
from evalaudit.commands.check.live import (
    MATERIAL_SHIFT,
    Mixes,
    expected_scores,
    variance_of,
)
from evalaudit.errors import first_few, quote
from evalaudit.results.types import Check, CheckName, Model
from evalaudit.results.units import percent
from evalaudit.stats.trend import mix_p

NAME: CheckName = "covariate-shift"


def covariate_shift(audit: Audit) -> Check:
    test, evidence = audit.test, audit.evidence
    if not test.has_target or audit.by is None:
        return skipped(NAME, "live data (--target) and a column of groups in both sets (--by)")
    column, (group, live_group, names) = test.groups(audit.by)
    examples = np.arange(test.n) if evidence is None else evidence.examples
    cluster = None if test.clusters is None else renumber(test.clusters.codes[examples])[1]
    live_cluster = test.live_clusters()
    mixes = Mixes(
        names,
        shares(
            np.bincount(group[examples], evidence.sample.weight if evidence else None, len(names))
            * 1.0
        ),
        np.bincount(live_group, minlength=len(names)) / len(live_group),
        mix_p([group[examples], live_group], [cluster, live_cluster], len(names)),
    )
    lacking = sorted(np.flatnonzero(mixes.tested == 0).tolist(), key=lambda kind: -mixes.live[kind])
    missing, missing_share = [names[kind] for kind in lacking], float(mixes.live[lacking].sum())
    status = audit.graded(mixes.p, mixes.distance >= MATERIAL_SHIFT or bool(missing))
    message = mixes.sentence(f"The live mix of {quote(column)}", status != "ok")
    if missing:
        status = "note" if status == "ok" else status
        message += (
            f" The test set lacks {first_few(missing)} ({percent(missing_share)} of live data), "
            "and says nothing about them."
        )
    factors = np.nan_to_num(ratio(mixes.live, mixes.tested))[group]
    scores, expect = _expected(audit, factors, group, mixes, live_group, live_cluster)
    if scores:
        message += (
            f" {expect}{', on the groups that it has' if missing else ''}; reweighted, the test "
            f"set is worth {scores[1].effective_n:,.0f} examples."
        )
    figures = {
        "missing_groups": missing,
        "missing_share": missing_share,
        "effective_n": effective_n(factors[examples]),
    }
    return Check(NAME, status, message, mixes.figures() | figures, scores)


def _expected(
    audit: Audit,
    factors: Floats,
    group: Ints,
    mixes: Mixes,
    live_group: Ints,
    live_cluster: Ints | None,
) -> tuple[list[Model], str]:
    tested = audit.evidence
    relevant = (
        None if tested is None or tested.sample.stratum is not None else tested.subset(factors > 0)
    )
    if tested is None or relevant is None:
        return [], ""
    live = relevant.reweighted(factors)
    if live.contrast(0).obstacle:
        return [], ""
    pushes = total_by(group[live.examples], live.contrast(0).pushes(False), len(mixes.names))
    through_live = np.nan_to_num(ratio(pushes, mixes.live))[live_group] / len(live_group)
    return expected_scores(tested, live, variance_of(through_live, live_cluster))
