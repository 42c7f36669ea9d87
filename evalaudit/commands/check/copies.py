"""Test examples that also stand somewhere else: in training, in a corpus, or in the test set."""

from __future__ import annotations

import numpy as np

from evalaudit.arrays import Mask, renumber
from evalaudit.commands.check.audit import Audit, skipped
from evalaudit.errors import counted, quote
from evalaudit.limits import LONGEST_RUN, SHORTEST_RUN
from evalaudit.results.types import Check, Status
from evalaudit.results.units import percent

NEEDS_TEXT = "a column of each example's text (--text)"
MATERIAL_DUPLICATES = 0.01
FIRST_IDS = 10


def _are(marked: Mask) -> str:
    return "is" if marked.sum() == 1 else "are"


def _share(marked: Mask) -> str:
    if not marked.any():
        return "No test examples"
    return (
        f"{int(marked.sum()):,} of {counted(len(marked), 'test example')} "
        f"({percent(float(marked.mean()))})"
    )


def _first_ids(audit: Audit, marked: Mask) -> list[str]:
    return sorted(audit.test.written.ids(np.flatnonzero(marked)))[:FIRST_IDS]


def leakage(audit: Audit) -> Check:
    test, clusters = audit.test, audit.test.clusters
    if not test.has_train:
        return skipped("leakage", "the training set (--train)")
    overlap, both = test.examples_in_training(), test.clusters_in_training()
    if overlap.mask is None and both is None:
        return skipped(
            "leakage",
            "text (--text), clusters, or ids that are more than row numbers, in both sets",
        )
    leaked, findings = np.zeros(test.n, bool), []
    figures: dict[str, object] = {
        "matched_by": overlap.by or None,
        "shared_examples": None,
        "shared_clusters": None,
    }
    if overlap.mask is not None:
        leaked |= overlap.mask
        figures["shared_examples"] = int(leaked.sum())
        findings.append(
            f"{_share(leaked)} {_are(leaked)} also in the training set, by {overlap.by}."
        )
    if clusters is not None and both is not None:
        leaked |= both[clusters.codes]
        figures["shared_clusters"] = int(both.sum())
        holding = f", holding {_share(both[clusters.codes])}" if both.any() else ""
        findings.append(
            f"{int(both.sum()):,} of the {len(both):,} {quote(clusters.column)} clusters are on "
            f"both sides{holding}."
        )
    scores = audit.with_and_without(leaked, "leaked")
    remedy = " Split again, keeping each example and cluster on one side." if leaked.any() else ""
    figures |= {
        "count": int(leaked.sum()),
        "share": leaked.mean(),
        "first_ids": _first_ids(audit, leaked),
    }
    return Check(
        "leakage",
        "problem" if leaked.any() else "ok",
        " ".join(findings) + audit.effect(scores) + remedy,
        figures,
        scores,
    )


def contamination(audit: Audit) -> Check:
    if not audit.corpus:
        return skipped("contamination", "a corpus to search (--corpus)")
    if audit.test.text_column is None:
        return skipped("contamination", NEEDS_TEXT)
    found, searchable, characters = audit.test.search(audit.corpus)
    if not searchable.any():
        return skipped(
            "contamination", f"test items with {SHORTEST_RUN} or more words of their own"
        )
    short = int(np.sum(~searchable))
    scores = audit.with_and_without(found, "overlapping")
    message = (
        f"{_share(found)} {_are(found)} copied, whole or for {LONGEST_RUN} words in a row, in "
        f"the corpus.{audit.effect(scores)} This finds copies, not paraphrases."
    )
    if short:
        message += (
            f" Not searched, being under {SHORTEST_RUN} words or all template: "
            f"{counted(short, 'example')}."
        )
    figures = {
        "count": int(found.sum()),
        "share": found.mean(),
        "not_searched": short,
        "corpus_characters": characters,
        "first_ids": _first_ids(audit, found),
    }
    return Check("contamination", "problem" if found.any() else "ok", message, figures, scores)


def duplicates(audit: Audit) -> Check:
    if audit.test.text_column is None:
        return skipped("duplicates", NEEDS_TEXT)
    codes, is_blank = audit.test.text_codes()
    repeated = (np.bincount(codes)[codes] > 1) & ~is_blank
    rows = np.flatnonzero(repeated)
    # Of each set of copies, the one with the first id is the one that is kept.
    rows = rows[np.argsort(audit.test.written.ids(rows), kind="stable")]
    extra, conflicting = repeated.copy(), np.zeros(len(codes), bool)
    extra[rows[np.unique(codes[rows], return_index=True)[1]]] = False
    if audit.test.labels.exist and len(rows):
        labels = audit.test.labels.codes
        pairs = renumber(codes[rows].astype(np.int64) * len(labels) + labels[rows])[0]
        conflicting = repeated & (
            np.bincount(pairs // len(labels), minlength=len(codes))[codes] > 1
        )
    scores = audit.with_and_without(extra, "copies")
    message = f"{_share(extra)} {_are(extra)} the same in text as another."
    groups = len(np.unique(codes[conflicting]))
    if groups:
        message += f" The labels conflict for {counted(groups, 'text')}."
    message += audit.effect(scores)
    if extra.any():
        message += " Copies make intervals too narrow: keep one of each."
    status: Status = (
        "problem"
        if groups or extra.mean() >= MATERIAL_DUPLICATES
        else "note"
        if extra.any()
        else "ok"
    )
    figures = {
        "count": int(extra.sum()),
        "share": extra.mean(),
        "conflicts": groups,
        "first_ids": _first_ids(audit, conflicting if groups else extra),
    }
    return Check("duplicates", status, message, figures, scores)
