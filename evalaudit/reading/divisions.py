"""The columns that divide a long file: into models, draws, test sets, or training and test rows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

import numpy as np
import pyarrow.compute as pc

from evalaudit.arrays import Ints
from evalaudit.errors import Doubt, first_few, quote, reading
from evalaudit.io import arrow
from evalaudit.io.table import FILE, INDEX, SECTION, Table, key
from evalaudit.reading import grade_names, names, titles
from evalaudit.reading.contents import ROWS_SAMPLED
from evalaudit.reading.found_grades import grade_columns
from evalaudit.reading.roles import Roles
from evalaudit.reading.selection import counts_rows
from evalaudit.reading.titles import parts, word_set
from evalaudit.stats.dependence import cells_of

# These name a system even where its rows have no ids.
_SYSTEM_WORDS = word_set(
    "model llm method algorithm algo classifier estimator arm approach settings modelo modele "
    "modèle modell modello methode méthode metodo método metode algoritmo 模型 方法"
)
_VARIANT_WORDS = _SYSTEM_WORDS | word_set(
    "system variant strategy agent engine pipeline condition config configuration setting setup "
    "prompt style template architecture arch backbone baseline technique policy solver retriever "
    "backend version experiment checkpoint mode treatment framework reranker embedder "
    "chunker chunking"
)
# A sweep over one of these gives each example once for each value.
_SWEPT = word_set(
    "k topk chunksize chunkoverlap shots nshot nshots numshots numfewshot temperature topp "
    "beam beams beamsize beamwidth numbeams"
)
_DRAW_WORDS = word_set(
    "trial rep reps repeat repetition replicate replication sample draw rollout run"
)
_NOT_EXAMPLES = _DRAW_WORDS | word_set("epoch step iteration iter round attempt rank layer")
_TEST_SET_WORDS = word_set("dataset benchmark suite subject domain database db")
_CASE_WORDS = word_set("case test scenario prompt q")
_PLAYS = word_set("episode ep game")
FEWEST_CASES = 5
_FILLERS = word_set("name id idx index no num number type label key n i")
# `prompt_category` may name a system, as `prompt` may.
_KINDS = word_set("category kind family group class")
# These as often describe the example, and give way where the models are columns.
_LOOSE_WORDS = word_set("style mode template")
_CONTROLS = word_set("baseline ours vanilla")
_OTHER_PARTS = word_set("judge grader evaluator eval scorer embedding payment")
_TRAINING = r"(?i)^train(ing)?([ _-]?(set|data))?$"
_HELD_OUT = r"(?i)^(test(ing)?|val(id(ation)?)?|dev|eval|hold.?out)([ _-]?(set|data))?$"
MOST_MODELS, MOST_COMBINED, EXAMPLES_SAMPLED = 100, 6, 300
# Systems were given the same examples if they fill this share of the grid of the two.
MOSTLY = 0.6
NEARLY_ALL = 0.9

Division = dict[str, list[str]]


def _last_word(name: str) -> str:
    words = [word for word in parts(name) if word not in _FILLERS]
    return words[-1] if words and _OTHER_PARTS.isdisjoint(words) else ""


def _groups(table: Table, columns: Sequence[str]) -> Ints:
    """One code for the rows that agree in these columns."""
    codes = (arrow.encode([table.columns[name]])[0][0] for name in columns)
    return cells_of([np.zeros(table.rows, np.int64), *codes])


def _count(table: Table, columns: Sequence[str]) -> int:
    return int(_groups(table, columns).max()) + 1


def _recurs(table: Table, column: str) -> bool:
    """A quick test of the first and last values, which spares a long file of distinct ids."""
    cells = table.columns[column]
    ends = (pc.equal(cells, cells[row]).true_count for row in (0, table.rows - 1))
    return table.rows <= 20 * EXAMPLES_SAMPLED or any(count > 1 for count in ends)


def _some_examples(table: Table, column: str) -> Table:
    """All the rows of a few examples, which show how every example's rows divide."""
    if table.rows <= 20 * EXAMPLES_SAMPLED:
        return table
    cells = table.text(column)
    some = arrow.take(cells, np.linspace(0, table.rows - 1, EXAMPLES_SAMPLED).astype(np.intp))
    return table.take(np.flatnonzero(arrow.is_in(cells, some)))


class DivisionFinder:
    def __init__(self, roles: Roles) -> None:
        self.roles, self.table, self.asked, self.cells = (
            roles,
            roles.table,
            roles.asked,
            roles.contents,
        )
        grouped = {self.table.find(name) for name in (self.asked.by, self.asked.macro) if name}
        self.free = [
            name
            for name in self.table.columns
            if name not in (INDEX, FILE, *grouped)
            and not (roles.has_role(name) or names.is_grade(name))
            and self.cells[name].filled.all()
        ]
        parting = ("model", "run", "sample", "fold")
        self.given = [name for role in parting for name in roles.candidates(role)]
        self.variants = [] if self.asked.model else list(filter(self._may_name_systems, self.free))

    def find(self) -> Division:
        """The columns, by role, that tell apart the rows of one example."""
        found: Division = {}
        if not self.asked.repeats:
            ids = self._ids()
            found = self._of_examples(ids) or self._of_runs()
            if not (found or ids) and self.variants:
                found = self._of_examples([[n] for n in self.free if self._may_name_examples(n)])
        if not found or list(found) == ["model"]:
            found = (found or self._by_name_alone()) | self._numbered_in_sets()
        if not found:
            self._check_sections()
            self._check_not_crossed()
            self._check_not_replayed()
        return found

    def _holds_systems(self, name: str) -> bool:
        cells = self.cells[name]
        if titles.title(name).is_firm or _OTHER_PARTS.intersection(parts(name)):
            return False
        if cells.numbers is not None or cells.is_prose or not cells.is_closed:
            return False
        return sum(map(titles.names_a_system, cells.classes)) > len(cells.classes) / 2

    def _may_name_systems(self, name: str) -> bool:
        is_named = name == SECTION or _last_word(name) in _VARIANT_WORDS or key(name) in _SWEPT
        is_switch = (
            parts(name)[:1] in (("use",), ("with",), ("has",)) and self.cells[name].is_binary
        )
        *before, last = parts(name) or [""]
        is_named |= last in _KINDS and _last_word("_".join(before)) in _VARIANT_WORDS
        cells = self.cells[name]
        has_control = titles.title(name).side is None and not _CONTROLS.isdisjoint(cells.classes)
        has_control = has_control and _OTHER_PARTS.isdisjoint(parts(name))
        if not (is_named or is_switch or has_control or self._holds_systems(name)):
            return False
        is_input = names.is_input_or_prompt(name) and cells.is_prose
        return not is_input and 1 < len(cells.classes) <= min(MOST_MODELS, len(cells.keys) / 2)

    def _tries(self) -> Iterator[Division]:
        """The fewest columns first."""
        draws = [n for n in self.free if _last_word(n) in _DRAW_WORDS and len(self.cells[n].known)]
        if not self.roles.has_own_ids and not self._like_ids():
            # Over data sets, an iteration is a rerun. Over examples it may be a checkpoint.
            draws += [name for name in self.free if _last_word(name) == "iteration"]
        draws = [] if self.roles.has("sample") else draws
        systems = [
            list(own)
            for size in (1, 2)
            for own in combinations(self.variants[:MOST_COMBINED], size)
        ]
        yield from ({"sample": [name]} for name in draws)
        for own in systems:
            yield {"model": own}
            yield from ({"model": own, "sample": [name]} for name in draws)
        if self.roles.has_own_ids and not self.asked.id:
            sets = (name for name in self.free if _last_word(name) in _TEST_SET_WORDS)
            yield from ({"id": [name, *self.roles.ids]} for name in sets)

    def _like_ids(self) -> list[str]:
        found = (n for n in self.free if names.is_id(n) or names.is_input_or_prompt(n))
        return [n for n in found if n not in self.variants and _last_word(n) not in _DRAW_WORDS]

    def _ids(self) -> list[list[str]]:
        """Each set of columns that could name an example."""
        roles = self.roles
        ids = [roles.ids] if roles.has_own_ids else [[name] for name in self._like_ids()]
        if not (ids or roles.has("run") or roles.has("fold")):
            ids = [[name] for name in self.free if _last_word(name) == "dataset"]
        if not ids and self.variants:
            ids = [[name] for name in self.free if self._counts_examples(name)]
        return ids

    def _of_examples(self, ids: list[list[str]]) -> Division:
        roles, tries = self.roles, list(self._tries())
        for own in ids if tries else ():
            if not _recurs(self.table, own[-1]):
                continue
            table = _some_examples(self.table, own[-1])
            if (examples := _count(table, [*own, *self.given])) == table.rows:
                continue
            # A test set may hold a few questions twice, but not an id.
            least = NEARLY_ALL if names.is_input_or_prompt(own[-1]) and not roles.has_own_ids else 1
            for found in tries:
                added = [name for columns in found.values() for name in columns]
                if _count(table, [*own, *self.given, *added]) < least * table.rows:
                    continue
                is_crossed = table.rows >= MOSTLY * examples * _count(table, added)
                if "id" in found or (
                    examples <= MOSTLY * table.rows and (is_crossed or roles.has_own_ids)
                ):
                    if self._describes_examples(found) and len(own) == 1:
                        return {"id": [*own, *found["model"]], "cluster": own}
                    return (
                        found if roles.has_own_ids or "sample" not in found else found | {"id": own}
                    )
        return {}

    def _counts_examples(self, name: str) -> bool:
        """Whether it numbers the examples under a name of its own, as `episode` does."""
        cells = self.cells[name]
        if name in self.variants or not len(cells.known) or _last_word(name) in _NOT_EXAMPLES:
            return False
        head = arrow.encode([self.table.text(name)[:ROWS_SAMPLED]])[1][:FEWEST_CASES].to_pylist()
        return len(head) == FEWEST_CASES and counts_rows(head) and not cells.is_real

    def _may_name_examples(self, name: str) -> bool:
        """Any column of names may, as `task` does. Its crossing with the systems then shows it."""
        cells = self.cells[name]
        is_free = name not in self.variants and titles.title(name).side is None
        return is_free and cells.numbers is None and len(cells.classes) > 1

    def _describes_examples(self, found: Division) -> bool:
        """Beside `baseline_f1` and `improved_f1`, a `style` is part of the example."""
        columns, roles = found.get("model", []), self.roles
        if list(found) != ["model"] or columns[1:] or self.given or self.asked.id:
            return False
        if not set(parts(columns[0])) - _FILLERS <= _LOOSE_WORDS or self._holds_systems(columns[0]):
            return False
        grades = [parts(name) for name in grade_columns(roles)]
        return not roles.has("cluster") and any(
            first[1:] == second[1:] != () and titles.names_a_system(first[0])
            for first, second in permutations(grades, 2)
        )

    def _numbered_in_sets(self) -> Division:
        """Where its rows ask different questions, a `sample_index` numbers the examples."""
        roles, table = self.roles, self.table
        if roles.has_own_ids or self.asked.sample or self.asked.repeats or not roles.has("sample"):
            return {}
        sets = [name for name in self.free if _last_word(name) in _TEST_SET_WORDS][:1]
        texts = [name for name in self.free if names.is_input(name)][:1]
        own = [*sets, *roles.candidates("sample")]
        if not (sets and texts) or _count(table, [*sets, *texts]) < NEARLY_ALL * _count(table, own):
            return {}
        return {"id": own}

    def _of_runs(self) -> Division:
        """In a table of runs or folds, whatever parts two scores of one fold is a setting."""
        roles, table = self.roles, self.table
        if roles.has_own_ids or roles.has("label") or not (roles.has("run") or roles.has("fold")):
            return {}
        grades = grade_columns(roles)
        if self.asked.model or not grades or any(self.cells[name].is_binary for name in grades):
            return {}
        if not _count(table, self.given) < table.rows <= MOST_MODELS * _count(table, self.given):
            return {}
        settings = [
            name
            for name in self.free
            if name not in (*grades, *self._like_ids())
            and not grade_names.is_spending(name)
            and 1 < len(self.cells[name].classes) <= table.rows / 2
        ]
        settings.sort(key=lambda name: (name not in self.variants, len(self.cells[name].known) > 0))
        for size in (1, 2, 3):
            for own in combinations(settings[:MOST_COMBINED], size):
                if _count(table, [*self.given, *own]) == table.rows:
                    return {"model": list(own)}
        return {}

    def _by_name_alone(self) -> Division:
        """Without ids, equal numbers of rows show that each system was given the same examples."""
        roles = self.roles
        named = [
            n for n in self.variants if _last_word(n) in _SYSTEM_WORDS or self._holds_systems(n)
        ]
        if not named or roles.has("model"):
            return {}
        # `model_id` and `model_tier` may be two names for each system.
        if len({_count(self.table, own) for own in [named, *([name] for name in named)]}) > 1:
            return {}
        named = [min(named, key=_is_about_the_example)]
        is_even = not np.ptp(np.bincount(_groups(self.table, named)))
        is_plain = _last_word(named[0]) in ("model", "llm") or self._holds_systems(named[0])
        if self.asked.repeats and not (is_plain and roles.has_own_ids):
            return {}
        if roles.has_own_ids and is_plain and not self.asked.id:
            return {"model": named} if is_even and not _is_about_the_example(named[0]) else {}
        return {"model": named} if is_even and not roles.has_own_ids else {}

    def _check_not_crossed(self) -> None:
        """Each `case_id` once for each of a few names must not pass for more examples."""
        roles, table = self.roles, self.table
        if roles.has_own_ids or self.asked.repeats or self.asked.cluster or self.given:
            return
        chosen = set(map(table.find, self.asked.named))
        for own in (n for n in self.free if names.is_id(n) and _last_word(n) in _CASE_WORDS):
            if own in chosen or not _recurs(table, own):
                continue
            some = _some_examples(table, own)
            if not FEWEST_CASES <= (cases := _count(some, [own])) < some.rows:
                continue
            for name in (n for n in self.free if n not in chosen and self.cells[n].numbers is None):
                if cases * _count(some, [name]) == some.rows == _count(some, [own, name]):
                    raise Doubt(
                        "repeated ids",
                        f"{table.name}: each {quote(own)} comes once for each {quote(name)}.",
                        [
                            reading(f"{quote(name)} names the model", model=name),
                            reading("the rows are repeated draws", id=[own], repeats=True),
                            reading("each row is an example of its own", id=[own, name]),
                        ],
                        is_fault=True,
                    )

    def _check_not_replayed(self) -> None:
        """Episodes that are numbered afresh for each of a few names may be several agents'."""
        roles, table = self.roles, self.table
        if roles.has_own_ids or roles.has("model") or self.asked.repeats or self.asked.cluster:
            return
        chosen = set(map(table.find, self.asked.named))
        free = [name for name in self.free if name not in chosen]
        for own in (n for n in free if _last_word(n) in _PLAYS and self._counts_examples(n)):
            some = _some_examples(table, own)
            if _count(some, [own, *self.given]) == some.rows:
                continue
            for name in (n for n in free if self.cells[n].numbers is None):
                if (
                    self.cells[name].is_closed
                    and _count(some, [own, name, *self.given]) == some.rows
                ):
                    raise Doubt(
                        "repeated ids",
                        f"{table.name}: {quote(own)} is numbered afresh for each {quote(name)}.",
                        [
                            reading(f"{quote(name)} names the model", model=name, id=[own]),
                            reading("each row is an example of its own", id=[own, name]),
                        ],
                        is_fault=True,
                    )

    def _check_sections(self) -> None:
        """Several lists of one document, which nothing shows to be several models."""
        roles, table = self.roles, self.table
        if SECTION not in table.columns or SECTION in map(table.find, self.asked.named):
            return
        if roles.has("model") or (roles.has_own_ids and _count(table, roles.ids) == table.rows):
            return
        lists = arrow.encode([table.text(SECTION)])[1].to_pylist()
        readings = [
            reading("each list is a model's", model=key(SECTION)),
            reading("they are parts of one test set", ignore=[key(SECTION)]),
        ]
        # Many short lists, with nothing to tell their rows apart, are each one test's trials.
        are_draws = len(lists) >= max(FEWEST_CASES, 2 * table.rows / len(lists))
        if are_draws := are_draws and not (roles.has_own_ids or self._like_ids()):
            draws = reading("each list holds one example's draws", id=[key(SECTION)], repeats=True)
            readings.insert(0, draws)
        message = f"{table.name} has several lists of rows ({first_few(lists)})."
        raise Doubt("sections", message, readings, is_plain=are_draws)


def _is_about_the_example(name: str) -> bool:
    """In `source_model`, a model wrote the example and is not being scored."""
    return len([word for word in parts(name) if word not in _FILLERS]) > 1 or name == "source"


def with_numbered_samples(table: Table) -> Table:
    """HumanEval's results list the samples of each task one after another, and number none."""
    if set(table.header) != {"task_id", "completion", "result", "passed"}:
        return table
    if "task_id" not in table.columns:
        return table
    task = _groups(table, ["task_id"])
    sizes = np.bincount(task)
    if sizes.max() == 1 or np.ptp(sizes) or np.count_nonzero(np.diff(task)) >= len(sizes):
        return table
    return table.with_columns({"(sample)": arrow.from_numpy(np.arange(table.rows) % sizes[0])})


def check_one_split(roles: Roles) -> None:
    """Rows that a model was trained on must not be pooled with the rest."""
    table, asked = roles.table, roles.asked
    chosen = {table.find(name) for name in asked.named}
    for name in table.columns:
        is_split = key(name) in ("split", "set", "subset", "dataset", "partition", "phase", "type")
        if name in chosen or not (is_split or name == SECTION or "split" in parts(name)):
            continue
        _, distinct = arrow.encode([table.text(name)])
        held_out = arrow.take(distinct, np.flatnonzero(arrow.matches(distinct, _HELD_OUT)))
        if len(held_out) and arrow.matches(distinct, _TRAINING).any():
            splits = sorted(held_out.to_pylist(), key=lambda split: "test" not in split.lower())
            raise Doubt(
                "split",
                f"{table.name}: the column {quote(name)} marks some rows as training data, on "
                "which a model scores too well.",
                [
                    *(
                        reading(f"the rows of {quote(s)} are meant", where=[f"{name}={s}"])
                        for s in splits
                    ),
                    reading("all the rows are to be scored", ignore=[name]),
                ],
                is_fault=True,
                is_plain=len(splits) == 1 or sum("test" in s.lower() for s in splits) == 1,
            )
