"""Whether live data has the test set's mix of groups."""

from __future__ import annotations

import numpy as np
import pyarrow.compute as pc

from evalaudit.analyses.checks.audit import Audit, skipped
from evalaudit.analyses.checks.live import (
    MATERIAL_SHIFT,
    Mixes,
    expected_scores,
    live_clusters,
    variance_of,
)
from evalaudit.arrays import Floats, Ints, ratio, renumber, shares, total_by
from evalaudit.errors import first_few, quote
from evalaudit.io import arrow
from evalaudit.reading.aligned import BLANK
from evalaudit.results.types import Check, Model
from evalaudit.results.units import percent
from evalaudit.stats.trend import mix_p

NAME = "covariate-shift"


def covariate_shift(audit: Audit) -> Check:
    target, by, evidence = audit.target, audit.options.by, audit.evidence
    if target is None or by is None:
        return skipped(NAME, "live data (--target) and a column of groups in both sets (--by)")
    groups = audit.aligned.groups(audit.aligned.holders(by, "--by"), "--by group", allow_blank=True)
    written = target.table.text(target.table.require(by, "--by"))
    written = pc.replace_substring_regex(written, "^$", BLANK)
    (own, live_group), distinct = arrow.encode_sorted([groups.names, written])
    group, names = own[groups.codes], distinct.to_pylist()
    examples = np.arange(audit.aligned.n) if evidence is None else evidence.examples
    cluster = None if audit.clusters is None else renumber(audit.clusters.codes[examples])[1]
    live_cluster = live_clusters(audit, target)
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
    message = mixes.sentence(f"The live mix of {quote(groups.column)}", status != "ok")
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
            f" {expect}{', on the groups that it has' * bool(missing)}; reweighted, the test set "
            f"is worth {scores[1].effective_n:,.0f} examples."
        )
    effective_n = ratio(factors[examples].sum() ** 2, factors[examples] @ factors[examples])
    figures = {
        "missing_groups": missing,
        "missing_share": missing_share,
        "effective_n": effective_n,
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
    relevant = None if tested is None or audit.options.macro else tested.subset(factors > 0)
    if tested is None or relevant is None:
        return [], ""
    live = relevant.reweighted(factors)
    if live.contrast(0).obstacle:
        return [], ""
    pushes = total_by(group[live.examples], live.contrast(0).pushes(False), len(mixes.names))
    through_live = np.nan_to_num(ratio(pushes, mixes.live))[live_group] / len(live_group)
    return expected_scores(tested, live, variance_of(through_live, live_cluster))
