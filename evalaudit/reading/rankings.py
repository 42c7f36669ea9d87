"""From a row for each query and document to a row for each query, with its ranked list."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evalaudit.arrays import Floats, Ints, renumber
from evalaudit.cautions import caution
from evalaudit.errors import InputError, counted, first_few, quote
from evalaudit.io import arrow, values
from evalaudit.io.table import key
from evalaudit.metrics.ranking import Lists, Rankings
from evalaudit.reading import names
from evalaudit.reading.members import Member

RANKING = "(ranking)"
TOP_RANKS = 10
_NAMES = {
    "query": names.QUERY,
    "document": names.DOCUMENT | {"corpusid"},
    "relevance": names.RELEVANCE,
}


def _column(member: Member, part: str) -> str | None:
    roles = member.roles
    flagged = {"query": "id", "relevance": "label"}.get(part)
    if flagged and roles.flagged(flagged) and roles.has(flagged):
        found = roles.candidates(flagged)
        return found[0] if len(found) == 1 else None
    found = [name for name in member.table.columns if key(name) in _NAMES[part]]
    found = [name for name in found if key(name).endswith("id")] or found
    return found[0] if found else None


def _need(member: Member, part: str) -> str:
    found = _column(member, part) or (member.roles.one("label") if part == "relevance" else None)
    if found is None:
        remedy = "Give qrels with --answers, or add" if part == "relevance" else "Add"
        raise InputError(
            f"{member.table.name} has no {part} column, which ranking metrics need; its columns "
            f"are {first_few(member.table.header, 20)}. {remedy} a column named {quote(part)}."
        )
    return found


def _with_relevance(qrels: Member | None) -> Member | None:
    """BEIR's judgments call the relevance `score`."""
    if qrels is None or _column(qrels, "relevance") or qrels.roles.has("label"):
        return qrels
    if not (score := qrels.table.find("score")) or np.any(values.numbers(qrels.table, score) % 1):
        return qrels
    table = qrels.table.with_columns({"relevance": qrels.table.columns[score]}).without([score])
    return Member(qrels.name, table, qrels.roles.asked, keep=qrels.keep)


def is_ranking(model: Member, qrels: Member | None) -> bool:
    qrels = _with_relevance(qrels) if _column(model, "document") else qrels
    query, is_judged = _column(model, "query"), _column(qrels or model, "relevance")
    if query and is_judged and _column(model, "document") and model.roles.has("score"):
        return len(arrow.encode([model.table.columns[query]])[1]) < model.table.rows or bool(qrels)
    return model.table.format == "trec-run"


def per_query(
    models: Sequence[Member], qrels: Member | None
) -> tuple[list[Member], Member | None, Rankings]:
    """Without qrels, the judgments in all the models' files are pooled into them."""
    qrels = _with_relevance(qrels)
    judges = [qrels] if qrels else list(models)
    everyone = [*models, qrels] if qrels else list(models)
    queries, query_names = arrow.encode([m.table.text(_need(m, "query")) for m in everyone])
    documents, document_names = arrow.encode([m.table.text(_need(m, "document")) for m in everyone])
    pairs = [
        q.astype(np.int64) * len(document_names) + d
        for q, d in zip(queries, documents, strict=True)
    ]
    judged, relevance = _judgments(judges, pairs[-len(judges) :])
    judged_query = judged // len(document_names)
    order = np.lexsort((-relevance, judged_query))
    ideal = Lists(judged_query[order], relevance[order], len(query_names))
    is_judged = np.bincount(judged_query, minlength=len(query_names)) > 0
    collapsed, ranked = [], list[tuple[Lists, Ints]]()
    for model, query, document, pair in zip(models, queries, documents, pairs, strict=False):
        found = np.minimum(np.searchsorted(judged, pair), len(judged) - 1)
        gains = np.where(judged[found] == pair, relevance[found], 0)
        lists, retrieved, first = _ranked(model, query, document, document_names, gains)
        numbers = np.arange(len(first)) + sum(len(own) for _, own in ranked)
        ranked.append((retrieved, query[first]))
        member = _one_row_a_list(model, lists, first, {RANKING: arrow.from_numpy(numbers)})
        table = model.table
        table.ledger.merge(table.origins(np.arange(table.rows)), table.origins(first[lists]))
        usable = is_judged[query[first]]
        if not usable.any():
            raise InputError(
                f"{model.table.name} and {judges[0].table.name} have no query in common. Write "
                "their ids alike."
            )
        if not usable.all():
            member.table.leave_out(np.flatnonzero(~usable), "queries with no judgments")
            keep, member = member.keep, member.take(np.flatnonzero(usable))
            member.keep = None if keep is None else keep[usable]
            unjudged = counted(int(np.sum(~usable)), "ranking")
            member.table.remarks.append(
                f"{model.name}: {unjudged} with no judgments left out, as in trec_eval"
            )
        collapsed.append(member)
    if qrels is None:
        return collapsed, None, Rankings(ranked, ideal)
    _, first, lists = np.unique(queries[-1], return_index=True, return_inverse=True)
    return collapsed, _one_row_a_list(qrels, lists, first, {}), Rankings(ranked, ideal)


def _judgments(judges: Sequence[Member], pairs: Sequence[Ints]) -> tuple[Ints, Floats]:
    """The judged pairs of query and document in order, and their relevance. A blank is unjudged."""
    grades = [values.numbers(member.table, _need(member, "relevance")) for member in judges]
    judged, place = np.unique(np.concatenate(pairs), return_inverse=True)
    relevance = np.full(len(judged), np.nan)
    np.fmax.at(relevance, place, np.concatenate(grades))
    for member, pair, grade in zip(judges, pairs, grades, strict=True):
        if (differs := relevance[np.searchsorted(judged, pair)] > grade).any():
            raise member.table.error(
                int(differs.argmax()),
                "this document has another relevance elsewhere for the same query. Keep one.",
            )
    return judged, np.nan_to_num(relevance)


def _ranked(
    model: Member, query: Ints, document: Ints, document_names: arrow.Column, gains: Floats
) -> tuple[Ints, Lists, Ints]:
    """Each row's list (a query in one run and draw), the ranked lists, and a row of each."""
    table, column = (
        model.table,
        model.roles.one("probability") or model.roles.need("score", "a ranking"),
    )
    scores = values.numbers(table, column)
    if (blank := np.isnan(scores)).any():
        raise table.error(
            int(blank.argmax()),
            f"the score in column {quote(column)} is blank or not finite. Fill it in.",
        )
    lists: Ints = query.astype(np.int64)
    model = Member(
        model.name, table, model.roles.asked, {**model.roles.fixed, "id": ""}, model.keep
    )
    for grouping in filter(None, map(model.grouping, ("run", "sample"))):
        lists = lists * len(grouping[1]) + grouping[0]
    distinct, lists = renumber(lists)
    entries = lists * len(document_names) + document
    in_order = np.sort(entries)
    if (twice := in_order[1:] == in_order[:-1]).any():
        row = np.flatnonzero(entries == in_order[twice.argmax()])[1]
        raise table.error(row, "this document is listed twice for one query. Keep one.")
    # trec_eval holds scores in single precision, and breaks ties by document id, descending.
    single = np.clip(scores, -3e38, 3e38).astype(np.float32)
    columns = {
        "list": arrow.from_numpy(lists),
        "score": arrow.from_numpy(single),
        "document": arrow.take(document_names, document),
    }
    keys = [("list", "ascending"), ("score", "descending"), ("document", "descending")]
    order = arrow.to_numpy(pc.sort_indices(pa.table(columns), sort_keys=keys)).astype(np.intp)
    _warn_of_ties(model, lists[order], single[order], gains[order])
    first = order[np.searchsorted(lists[order], np.arange(len(distinct)))]
    return lists, Lists(lists[order], gains[order], len(distinct)), first


def _warn_of_ties(model: Member, lists: Ints, scores: Floats, gains: Floats) -> None:
    """Where unequally relevant documents tie near the top, their names decide the score."""
    is_tied = (lists[1:] == lists[:-1]) & (scores[1:] == scores[:-1])
    starts = np.flatnonzero(np.concatenate([[True], ~is_tied]))
    is_mixed = np.maximum.reduceat(gains, starts) > np.minimum.reduceat(gains, starts)
    is_high = starts - np.searchsorted(lists, lists[starts]) < TOP_RANKS
    if count := len(np.unique(lists[starts[is_mixed & is_high]])):
        message = (
            f"In {count:,} of {model.name}'s {counted(int(lists[-1]) + 1, 'ranking')}, documents "
            f"of different relevance have the same score within the first {TOP_RANKS}. As in "
            "trec_eval, their names decide the order, and so the result. Break the ties."
        )
        model.table.cautions.append(caution("tied-scores", message, model=model.name, count=count))


def _one_row_a_list(
    member: Member, lists: Ints, first: Ints, added: dict[str, arrow.Column]
) -> Member:
    """Keeps the columns that describe a query, and not those that describe a document."""
    table, query = member.table, _need(member, "query")
    if member.keep is not None and np.any(member.keep != member.keep[first][lists]):
        raise InputError("With ranking metrics, --where must select whole queries, not documents.")
    gone = [
        _column(member, "document"),
        _column(member, "relevance"),
        *member.roles.candidates("score"),
    ]
    table = table.without(gone)
    varying = [
        name
        for name, column in table.columns.items()
        if not arrow.take(column, first[lists]).equals(column)
    ]
    rows = table.without(varying).take(first).with_columns(added)
    keep = None if member.keep is None else member.keep[first]
    collapsed = Member(member.name, rows, member.roles.asked, {"id": query}, keep)
    collapsed.origin = member.origin
    return collapsed
