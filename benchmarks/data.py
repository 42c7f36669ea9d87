"""Simulated inputs, written on first use. Ids are strings, and each file has its own row order."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

FOLDER = Path("build/bench")


@cache
def vocabulary() -> np.ndarray:
    generator = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyzé"))
    return np.array(
        ["".join(generator.choice(letters, generator.integers(2, 10))) for _ in range(20_000)]
    )


def words(generator: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    return vocabulary()[
        np.minimum(generator.zipf(1.15, shape), 20_000 + generator.integers(-9000, 0, shape))
    ]


def sentences(generator: np.random.Generator, count: int, length: int) -> list[str]:
    return [" ".join(row) for row in words(generator, (count, length)).tolist()]


def named(prefix: str, numbers: np.ndarray) -> pa.Array:
    return pc.binary_join_element_wise(prefix, pa.array(numbers).cast(pa.string()), "")


def save(table: pa.Table, path: Path) -> None:
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path)
    elif path.suffix == ".jsonl":
        table.to_pandas().to_json(path, orient="records", lines=True)
    else:
        quoting = "needed" if "rationale" in table.column_names else "none"
        options = pyarrow.csv.WriteOptions(quoting_style=quoting, quoting_header="none")
        pyarrow.csv.write_csv(table, path, options)


def _class_scores(label: np.ndarray, margin: np.ndarray) -> dict[str, np.ndarray]:
    scores = np.random.default_rng(0).normal(size=(label.max() + 1, len(label)))
    scores[label, np.arange(len(label))] += 1 + margin
    return {"label": label} | {f"prob_{k}": own.round(4) for k, own in enumerate(scores)}


def _rankings(label: np.ndarray, margin: np.ndarray) -> dict[str, np.ndarray]:
    query, document = np.divmod(np.arange(len(label)), 20)
    relevance = (label < 2).astype(int)
    score = (relevance + margin).round(4)
    return {"query": query, "document": document, "relevance": relevance, "score": score}


def _joined(cells: np.ndarray, separator: str, brackets: bool = True) -> pa.Array:
    joined = pc.binary_join_element_wise(
        *(pa.array(own).cast(pa.string()) for own in cells), separator
    )
    return pc.binary_join_element_wise("[", joined, "]", "") if brackets else joined


def _label_sets(label: np.ndarray, margin: np.ndarray, as_scores: bool) -> dict[str, pa.Array]:
    """Six labels."""
    generator = np.random.default_rng(0)
    hot = (generator.random((6, len(label))) < 0.2).astype(int)
    logit = (2 + margin) * (hot - 0.5) + generator.normal(size=hot.shape)
    given = (1 / (1 + np.exp(-logit))).round(4) if as_scores else (logit > 0).astype(int)
    return {"label": _joined(hot, " "), "prediction": _joined(given, " ")}


def _tags(label: np.ndarray, margin: np.ndarray) -> dict[str, pa.Array]:
    """Sentences of 12 tokens."""
    generator, shape = np.random.default_rng(0), (12, len(label))
    tags = np.array(["B-PER", "I-PER", "B-LOC", "B-ORG", *"O" * 16])
    true, other = generator.choice(tags, (2, *shape))
    given = np.where(margin + generator.normal(size=shape) > -1, true, other)
    return {"label": _joined(true, " ", False), "prediction": _joined(given, " ", False)}


def _retrieved(label: np.ndarray, margin: np.ndarray) -> dict[str, pa.Array]:
    """Five ids, of which two may be relevant."""
    ids = np.random.default_rng(0).integers(10**4, size=(7, len(label)))
    given = np.where(margin > 0, ids[:5], ids[2:])
    return {"relevant": _joined(ids[[0, 3]], " "), "retrieved": _joined(given, " ")}


def _texts(label: np.ndarray, margin: np.ndarray) -> dict[str, pa.Array]:
    generator, shape = np.random.default_rng(0), (12, len(label))
    true, other = words(generator, shape), words(generator, shape)
    given = np.where(margin + generator.normal(size=shape) > 0, true, other)
    return {"reference": _joined(true, " ", False), "hypothesis": _joined(given, " ", False)}


def _judged(label: np.ndarray, margin: np.ndarray) -> dict[str, pa.Array]:
    """A judge's grades of written answers. People have graded the first 200."""
    generator, rows = np.random.default_rng(0), len(label)
    texts = _texts(label, margin)
    people = (margin + 0.3 * generator.normal(size=rows) > 0).astype(int)
    return {
        "subject": named("s", generator.integers(20, size=rows)),
        "question": texts["reference"],
        "response": texts["hypothesis"],
        "correct": pa.array((margin > 0).astype(int)),
        "human": pa.array(people, mask=np.arange(rows) >= 200),
    }


# A model's columns, from each example's class and from how far the model is from a mistake.
OTHER_ANSWERS = {
    "binary": lambda label, margin: {"label": label % 2, "prediction": (label + (margin < 0)) % 2},
    "numbers": lambda label, margin: {
        "label": label + 9,
        "prediction": (label + 8 + margin).round(4),
    },
    "grades": lambda label, margin: {"label": label, "prediction": label + (margin < 0)},
    "draws": lambda label, margin: {"id": np.arange(len(label)) // 4, "correct": margin > 0},
    "class-scores": _class_scores,
    "rankings": _rankings,
    "label-sets": lambda label, margin: _label_sets(label, margin, as_scores=False),
    "label-scores": lambda label, margin: _label_sets(label, margin, as_scores=True),
    "tags": _tags,
    "retrieved": _retrieved,
    "texts": _texts,
    "judged": _judged,
}


def pair(
    rows: int, kind: str = "classes", classes: int = 10, groups: int = 0, suffix: str = "csv"
) -> list[str]:
    """Two models' files. `kind` is classes, wide, clustered, scores, probabilities or a key of
    OTHER_ANSWERS.
    """
    paths = [FOLDER / f"{kind}-{rows}-{classes}-{groups}-{model}.{suffix}" for model in "ab"]
    if not paths[1].exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        generator = np.random.default_rng(rows)
        shared = {"id": named("ex-", generator.permutation(rows) + 10**7)}
        label, difficulty = generator.integers(classes, size=rows), generator.normal(size=rows)
        if groups:
            group = generator.integers(groups, size=rows)
            shared["speaker" if kind == "clustered" else "subject"] = named("g", group)
            difficulty += 0.3 * generator.normal(size=groups)[group]
        for path, skill in zip(paths, (0.85, 0.87), strict=True):
            margin = skill - 0.9 * difficulty + 0.4 * generator.normal(size=rows)
            if kind == "scores":
                own = {"score": (50 + 10 * margin).round(4)}
            elif kind in OTHER_ANSWERS:
                own = OTHER_ANSWERS[kind](label, margin)
            elif kind == "probabilities":
                logit = np.where(label % 2, margin, -margin)
                own = {"label": label % 2, "probability": (1 / (1 + np.exp(-logit))).round(6)}
            else:
                wrong = (label + generator.integers(1, classes, rows)) % classes
                own = {
                    "label": named("c", label),
                    "prediction": named("c", np.where(margin > 0, label, wrong)),
                }
            if kind == "wide":
                texts = pa.array(
                    [f'He said, "{text}"\nThe end.' for text in sentences(generator, 2000, 300)]
                )
                own |= {"rationale": texts.take(generator.integers(2000, size=rows))}
                own |= {f"feature_{k}": generator.random(rows).round(4) for k in range(20)}
            columns = own if kind == "rankings" else shared | own
            save(pa.table(columns).take(generator.permutation(rows)), path)
    return list(map(str, paths))


def designed(rows: int) -> list[str]:
    """Two models' grades and times, with crossed groupings and a slow swing in difficulty."""
    paths = [FOLDER / f"designed-{rows}-{model}.csv" for model in "ab"]
    if not paths[1].exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        generator, step = np.random.default_rng(rows), np.arange(rows)
        shared = {"id": named("ex-", step), "step": step}
        difficulty = generator.normal(size=rows) + 0.3 * np.sin(step / 40)
        for column, groups in (("subject", 20), ("writer", rows // 50), ("topic", rows // 100)):
            group = generator.integers(groups, size=rows)
            shared[column] = named(column, group)
            difficulty += 0.2 * generator.normal(size=groups)[group]
        for path, skill in zip(paths, (0.85, 0.9), strict=True):
            own = {
                "correct": (difficulty + 0.4 * generator.normal(size=rows) < skill).astype(int),
                "latency_ms": generator.lognormal(6, 0.5, rows).round(1),
            }
            save(pa.table(shared | own).take(generator.permutation(rows)), path)
    return list(map(str, paths))


def data_sets(methods: int, count: int) -> str:
    """A score for each method on each data set, with five seeds."""
    path = FOLDER / f"data-sets-{methods}-{count}.csv"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        generator = np.random.default_rng(count)
        method, data_set, seed = np.indices((methods, count, 5)).reshape(3, -1)
        score = generator.normal(0.7, 0.03, (methods, count))[method, data_set] + 0.003 * method
        columns = {"method": named("m", method), "dataset": named("d", data_set), "seed": seed}
        score += generator.normal(0, 0.01, len(score))
        save(pa.table(columns | {"accuracy": score.round(4)}), path)
    return str(path)


def long(models: int, rows: int) -> str:
    """Every model in one file, with the column names that errorbars requires."""
    path = FOLDER / f"long-{models}-{rows}.csv"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        generator = np.random.default_rng(models)
        difficulty, tables = generator.normal(size=rows), []
        for model in range(models):
            right = 0.9 * difficulty + 0.4 * generator.normal(size=rows) < generator.normal(
                0.85, 0.03
            )
            columns = {
                "question_id": named("q", np.arange(rows)),
                "model": named("m", np.full(rows, model)),
            }
            tables.append(
                pa.table(columns | {"score": right.astype(int)}).take(generator.permutation(rows))
            )
        save(pa.concat_tables(tables), path)
    return str(path)


def translations(segments: int) -> list[str]:
    """A reference and three systems, with about the length of WMT news sentences."""
    paths = [FOLDER / f"text-{segments}-{name}.txt" for name in ("ref", "a", "b", "c")]
    if not paths[-1].exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        generator = np.random.default_rng(segments)
        reference, lengths = words(generator, (segments, 40)), generator.integers(3, 34, segments)
        for path, error in zip(paths, (0, 0.3, 0.31, 0.28), strict=True):
            said = np.where(
                generator.random(reference.shape) < error,
                words(generator, reference.shape),
                reference,
            )
            lines = (" ".join(row[:n]) + "." for row, n in zip(said.tolist(), lengths, strict=True))
            path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return list(map(str, paths))


def audit(rows: int) -> list[str]:
    """A test set and a training set with text and dates."""
    paths = [FOLDER / f"audit-{rows}-{name}.csv" for name in ("test", "train")]
    if not paths[-1].exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        generator = np.random.default_rng(rows)
        for path in paths:
            label = generator.integers(4, size=rows)
            prediction = np.where(
                generator.random(rows) < 0.8, label, generator.integers(4, size=rows)
            )
            day = np.datetime64("2026-01-01") + generator.integers(365, size=rows)
            columns = {
                "id": named(path.stem, np.arange(rows)),
                "text": sentences(generator, rows, 25),
                "label": label,
                "prediction": prediction,
                "day": day,
            }
            save(pa.table(columns), path)
    return list(map(str, paths))


def corpus(megabytes: int, suffix: str = "txt") -> str:
    path = FOLDER / f"corpus-{megabytes}.{suffix}"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        documents = sentences(np.random.default_rng(1), 5000, 300)
        lines = documents if suffix == "txt" else (json.dumps({"text": text}) for text in documents)
        block = ("\n".join(lines) + "\n").encode()
        with path.open("wb") as stream:
            while stream.tell() < megabytes * 10**6:
                stream.write(block)
    return str(path)


def battles(rows: int, models: int, prompts: int) -> str:
    """Battles with ties, a position bias, and models that do better on some prompts."""
    path = FOLDER / f"battles-{rows}-{models}-{prompts}.csv"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        generator = np.random.default_rng(0)
        first, prompt = (
            generator.integers(models, size=rows),
            generator.integers(prompts, size=rows),
        )
        second = (first + generator.integers(1, models, rows)) % models
        strength = generator.normal(0, 0.7, models) + generator.normal(0, 0.5, (prompts, models))
        edge = strength[prompt, first] - strength[prompt, second] + generator.logistic(0.1, 1, rows)
        winner = np.array(["model_b", "tie", "model_a"])[np.digitize(edge, [-0.4, 0.4])]
        sides = {"model_a": named("m", first), "model_b": named("m", second)}
        save(pa.table({"prompt_id": named("p", prompt), **sides, "winner": winner}), path)
    return str(path)


def stray_workbook() -> str:
    """Twenty rows, and one far cell that makes the sheet claim 90 million."""
    from openpyxl import Workbook

    path = FOLDER / "stray-cell.xlsx"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        book = Workbook()
        for row in [("id", "correct"), *((f"q{k}", int(k % 4 > 0)) for k in range(20))]:
            book.active.append(row)
        book.active["CV900000"] = " "
        book.save(path)
    return str(path)
