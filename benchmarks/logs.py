"""Two models' results as other tools and formats hold them, written on first use.

Where a tool's records are large, each is a copy of one that the tool itself wrote.
"""

import csv
import gzip
import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks import data
from benchmarks.timing import Work, work

FIXTURES = Path(__file__).parents[1] / "tests/fixtures/tools"


class Example(NamedTuple):
    number: int
    question: str
    answer: str
    is_right: bool


Examples = list[Example]
Writer = Callable[[Path, Examples], None]


def _examples(count: int, model: int) -> Examples:
    shared, own = np.random.default_rng(count), np.random.default_rng([count, model])
    is_right = shared.normal(size=count) + 0.4 * own.normal(size=count) < 0.8 + 0.05 * model
    texts = data.sentences(shared, count, 20), data.sentences(own, count, 30)
    return list(map(Example, range(count), *texts, is_right.tolist()))


def _written(write: Writer, name: str, count: int) -> list[str]:
    paths = [data.FOLDER / f"{write.__name__[1:]}-{count}" / model / name for model in "ab"]
    for model, path in enumerate(paths):
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path, _examples(count, model))
    return list(map(str, paths))


def _fixture(name: str) -> Any:
    content = (FIXTURES / name).read_bytes()
    return json.loads(gzip.decompress(content) if name.endswith(".gz") else content)


def _save_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _save_json(path: Path, document: Any) -> None:
    _save_lines(path, [json.dumps(document)])


def _save_csv(path: Path, header: str, rows: Iterable[Iterable[Any]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([header.split(), *rows])


def _lm_eval(path: Path, examples: Examples) -> None:
    with next(FIXTURES.glob("lm-eval/seed1/*/samples_*")).open() as stream:
        sample = json.loads(stream.readline())
    records = (
        sample
        | {"doc_id": number, "doc": sample["doc"] | {"question": question}}
        | {"doc_hash": f"{number:064x}", "acc": float(is_right), "acc_norm": float(is_right)}
        for number, question, _, is_right in examples
    )
    _save_lines(path, map(json.dumps, records))


def _inspect_log(examples: Examples) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    samples = [
        {"id": number, "epoch": 1, "input": question, "target": "yes", "metadata": {}}
        | {"scores": {"match": {"value": "C" if is_right else "I", "answer": answer}}}
        for number, question, answer, is_right in examples
    ]
    task = {"task": "quiz", "model": "mock", "scorers": [{"name": "match"}]}
    return {"status": "success", "eval": task}, samples


def _inspect_json(path: Path, examples: Examples) -> None:
    header, samples = _inspect_log(examples)
    whole = _fixture("inspect/epochs.json.gz")["samples"][0]
    _save_json(path, header | {"samples": [whole | sample for sample in samples]})


def _inspect_archive(path: Path, examples: Examples) -> None:
    header, samples = _inspect_log(examples)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for sample in samples:
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))
        archive.writestr("summaries.json", json.dumps(samples))
        archive.writestr("header.json", json.dumps(header))


def _promptfoo(path: Path, examples: Examples) -> None:
    log = _fixture("promptfoo/repeats.json")
    result = next(
        one for one in log["results"]["results"] if one["success"] and not one["promptIdx"]
    )
    log["results"]["prompts"] = log["results"]["prompts"][:1]
    log["results"]["results"] = [
        result
        | {"testIdx": number, "repeatGroupId": f"test-{number}", "vars": {"word": question}}
        | {"testCase": result["testCase"] | {"vars": {"word": question}}}
        | {"response": result["response"] | {"output": answer, "raw": answer}}
        | {"success": is_right, "score": int(is_right), "failureReason": int(not is_right)}
        for number, question, answer, is_right in examples
    ]
    _save_json(path, log)


def _deepeval(path: Path, examples: Examples) -> None:
    case = _fixture("deepeval/flipped.json")["testRunData"]["testCases"][0]
    metric = case["metricsData"][0] | {"name": "Answer Relevancy"}
    cases = [
        case
        | {"name": f"test_case_{number}", "order": number, "success": is_right}
        | {"input": question, "actualOutput": answer}
        | {"metricsData": [metric | {"score": float(is_right), "success": is_right}]}
        for number, question, answer, is_right in examples
    ]
    _save_json(path, {"testRunData": {"testCases": cases, "conversationalTestCases": []}})


def _helm(path: Path, examples: Examples) -> None:
    instance = _fixture("helm/per_instance_stats.json.gz")[0]

    def stats(is_right: bool) -> Iterator[dict[str, Any]]:
        graded = dict.fromkeys(("sum", "sum_squared", "min", "max", "mean"), float(is_right))
        for stat in instance["stats"]:
            yield stat | graded if "match" in stat["name"]["name"] else stat

    records = [
        instance | {"instance_id": f"id{one.number}", "stats": list(stats(one.is_right))}
        for one in examples
    ]
    _save_json(path, records)


def _ragas(path: Path, examples: Examples) -> None:
    rows = (
        (question, [question, answer], answer, float(is_right))
        for _, question, answer, is_right in examples
    )
    _save_csv(path, "user_input retrieved_contexts response faithfulness", rows)


def _junit(path: Path, examples: Examples) -> None:
    cases = (
        f'<testcase classname="quiz" name="test_answer[{number}]" time="0.004">'
        + ("" if is_right else f'<failure message="assert False">{answer}</failure>')
        + "</testcase>"
        for number, _, answer, is_right in examples
    )
    _save_lines(
        path, ['<testsuites><testsuite name="pytest">', *cases, "</testsuite></testsuites>"]
    )


def _mlflow_table(path: Path, examples: Examples) -> None:
    rows = [[question, answer, int(is_right)] for _, question, answer, is_right in examples]
    _save_json(path, {"columns": ["inputs", "outputs", "exact_match/v1/score"], "data": rows})


def _runs(examples: Examples) -> Iterator[tuple[str, str, int, float]]:
    """Each run's name, model, seed and score. There are ten models."""
    for number, _, answer, _ in examples:
        yield f"run-{number}", f"m{number % 10}", number // 10, 0.7 + len(answer) / 2000


def _mlflow_runs(path: Path, examples: Examples) -> None:
    header = "experiment_id status run_id params.model params.seed metrics.accuracy"
    _save_csv(path, header, ((1, "FINISHED", *run) for run in _runs(examples)))


def _wandb_runs(path: Path, examples: Examples) -> None:
    header = "Name model seed val/accuracy State Runtime"
    _save_csv(path, header, ((*run, "finished", 60) for run in _runs(examples)))


def _wandb_table(path: Path, examples: Examples) -> None:
    _save_json(path, {"columns": ["id", "question", "response", "correct"], "data": examples})


def _swe_bench(path: Path, examples: Examples) -> None:
    ids = {
        key: [f"repo__repo-{one.number}" for one in examples if one.is_right == is_right]
        for key, is_right in (("resolved_ids", True), ("unresolved_ids", False))
    }
    _save_json(path, ids)


def _document(path: Path, examples: Examples) -> None:
    rows = [
        dict(zip(("id", "question", "response", "correct"), one, strict=True)) for one in examples
    ]
    _save_json(path, {"summary": {"count": len(rows)}, "run": {"items": rows}})


def _workbook(path: Path, examples: Examples) -> None:
    from openpyxl import Workbook

    book = Workbook()
    for row in [("id", "question", "response", "correct"), *map(tuple, examples)]:
        book.active.append(row)
    book.save(path)


def _npy(path: Path, examples: Examples) -> None:
    label = np.arange(len(examples)) % 10
    guess = (label + [not one.is_right for one in examples]) % 10
    np.save(path.parents[1] / "labels.npy", label)
    np.save(path, np.eye(10)[guess] * 0.9 + 0.01)


def _conll(path: Path, examples: Examples) -> None:
    tags = ["B-PER", "I-PER", "O", "B-LOC", *"O" * 16]

    def lines() -> Iterator[str]:
        for _, question, _, is_right in examples:
            given = tags if is_right else ["O", "O", *tags[2:]]
            yield from map(" ".join, zip(question.split(), tags, given, strict=True))
            yield ""

    _save_lines(path, lines())


def _trec(path: Path, examples: Examples) -> None:
    judgments = (f"q{one.number} 0 d{one.number}-{k} 1" for one in examples for k in (0, 7))
    _save_lines(path.parents[1] / "qrels", judgments)
    lines = (
        f"q{number} Q0 d{number}-{(rank + 3 * (not is_right)) % 100} {rank + 1} {100 - rank} run"
        for number, _, _, is_right in examples
        for rank in range(100)
    )
    _save_lines(path, lines)


def _compared(write: Writer, name: str, key: str | None = None) -> Callable[[int], Work]:
    """`key` names a file of answers, which the writer puts beside the models' folders."""

    def at(count: int) -> Work:
        files = _written(write, name, count)
        answers = {"answers": str(Path(files[0]).parents[1] / key)} if key else {}
        return work("compare", *files, **answers)

    return at


def _one_table(write: Writer) -> Callable[[int], Work]:
    return lambda count: work("compare", _written(write, "runs.csv", count)[0])


READERS = {
    "lm-eval": (
        5000,
        "samples",
        _compared(_lm_eval, "samples_quiz_2027-01-02T14-33-07.662920.jsonl"),
    ),
    "Inspect, .eval": (2000, "samples", _compared(_inspect_archive, "quiz.eval")),
    "Inspect, .json": (500, "samples", _compared(_inspect_json, "quiz.json")),
    "promptfoo": (1000, "tests", _compared(_promptfoo, "results.json")),
    "deepeval": (1000, "tests", _compared(_deepeval, "test_run.json")),
    "ragas": (2000, "rows", _compared(_ragas, "results.csv")),
    "JUnit XML": (2000, "tests", _compared(_junit, "junit.xml")),
    "MLflow table": (2000, "rows", _compared(_mlflow_table, "eval_results_table.json")),
    "MLflow runs": (500, "runs", _one_table(_mlflow_runs)),
    "Weights & Biases table": (2000, "rows", _compared(_wandb_table, "answers.table.json")),
    "Weights & Biases runs": (500, "runs", _one_table(_wandb_runs)),
    "HELM": (500, "instances", _compared(_helm, "per_instance_stats.json")),
    "SWE-bench": (2000, "instances", _compared(_swe_bench, "report.json")),
    "JSON document": (5000, "rows", _compared(_document, "results.json")),
    "Workbook": (2000, "rows", _compared(_workbook, "results.xlsx")),
    ".npy, 10 classes": (10_000, "rows", _compared(_npy, "probabilities.npy", "labels.npy")),
    "CoNLL": (3000, "sentences", _compared(_conll, "tags.conll")),
    "TREC, 100 documents a query": (500, "queries", _compared(_trec, "run.txt", "qrels")),
}
