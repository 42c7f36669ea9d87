"""Random results in each format and tool's layout, beside the clean CSV that says the same."""

import io
import json
from typing import Any, NamedTuple
from unicodedata import normalize
from xml.etree import ElementTree

import numpy as np
import pandas as pd

import evalaudit

ODD_WORDS = [
    "café",
    "cafe\u0301 noir",
    "猫が好き",
    "שלום",
    "🙂",
    "a\u00a0b",
    "x\u2028y",
    "x\x85y",
    "zero\u200bwidth",
    'a 5" disk',
    "it's",
    "a, b; c",
    "<&>",
    "back\\slash",
    "İß",
    "plain",
]


class Lines(list):
    """Records to be saved as JSON Lines."""


class Saved(NamedTuple):
    """`files` hold text, bytes, a frame for CSV, or else a value for JSON. The first is the input.

    Read with `options`, they must give what `clean` gives with `clean_options`.
    """

    files: dict[str, Any]
    clean: pd.DataFrame
    options: dict[str, Any] = {}  # noqa: RUF012
    clean_options: dict[str, Any] = {}  # noqa: RUF012
    command: str = "summarize"


def examples(random, least=9):
    """Examples with odd names, of which some are right and some wrong."""
    n = random.randint(least, least + 8)
    right = [True, False, *(random.random() < 0.6 for _ in range(n - 2))]
    random.shuffle(right)
    return pd.DataFrame(
        {
            "id": [f"{random.choice(ODD_WORDS)} {k}" for k in range(n)],
            "correct": right,
            "score": [random.randint(1, 99) / 100 for _ in range(n)],
        }
    )


def graded(random):
    return examples(random)[["id", "correct"]]


def runs(random):
    """Two models, each with the same few seeds."""
    seeds, names = range(random.randint(3, 5)), random.sample(ODD_WORDS, 2)
    rows = [(name, seed, random.randint(501, 989) / 1000) for name in names for seed in seeds]
    return pd.DataFrame(rows, columns=["model", "seed", "accuracy"])


def compared(files, clean):
    options = {"baseline": normalize("NFC", clean["model"].iloc[0])}
    return Saved(files, clean, options, options, "compare")


def junit(random):
    clean, root = graded(random), ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name="suite")
    for row in clean.itertuples():
        given = [("classname", "tests.sums"), ("name", row.id), ("time", "0.01")]
        case = ElementTree.SubElement(suite, "testcase", dict(random.sample(given, 3)))
        if not row.correct:
            ElementTree.SubElement(case, random.choice(["failure", "error"])).text = row.id
    if random.random() < 0.5:
        ElementTree.indent(root, random.choice(["\t", "  "]))
    start = random.choice(["", '<?xml version="1.0" encoding="utf-8"?>\n'])
    text = start + ElementTree.tostring(random.choice([root, suite]), "unicode")
    return Saved({"a.xml": text}, clean)


def npy_bytes(cells, random):
    content = io.BytesIO()
    np.lib.format.write_array(content, cells, random.choice([(1, 0), (2, 0), (3, 0)]))
    return content.getvalue()


def npy_grades(random):
    clean = graded(random)
    cells = clean["correct"].to_numpy(random.choice(["?", "u1", "<i8", ">i4", "<f2", ">f8"]))
    return Saved({"a.npy": npy_bytes(cells.reshape(random.choice([-1, (-1, 1)])), random)}, clean)


def npy_fields(random):
    clean, text = graded(random), random.choice(["<U24", ">U24"])
    cells = np.array([*clean.itertuples(False, None)], [("id", text), ("correct", "?")])
    return Saved({"a.npy": npy_bytes(cells, random)}, clean)


def npy_answers(random):
    # A column of probabilities is matched to its class by name, so the names differ in letters.
    by_letters = {"".join(filter(str.isalpha, word)): word for word in ODD_WORDS}
    words = [word for letters, word in by_letters.items() if letters]
    n, classes = random.randint(9, 16), np.array(sorted(random.sample(words, 3)))
    label, guess = (np.array([0, 1, 2, *random.choices(range(3), k=n)]) for _ in "ab")
    chances = np.asarray(np.eye(3)[guess] * 0.7 + 0.1, "f4", order=random.choice("CF"))
    files = {"a.npy": random.choice([chances, classes[guess]]), "key.npy": classes[label]}
    files = {name: npy_bytes(cells, random) for name, cells in files.items()}
    clean = pd.DataFrame({"label": classes[label], "prediction": classes[guess]})
    return Saved(files, clean, {"answers": "key.npy"})


def conll(random):
    gap, tags, lines, rows = random.choice([" ", "\t"]), ["O", "B-PER", "I-PER", "B-LOC"], [], []
    for _ in range(random.randint(9, 16)):
        label = ["B-PER", *random.choices(tags, k=random.randint(1, 4))]
        guess = [tag if random.random() < 0.8 else random.choice(tags) for tag in label]
        words = [word.replace(" ", "") for word in random.choices(ODD_WORDS, k=len(label))]
        lines += [*map(gap.join, zip(words, label, guess, strict=True)), ""]
        rows.append({"label": " ".join(label), "prediction": " ".join(guess)})
    name = random.choice(["a.conll", "a.txt", "a.tsv"])
    return Saved({name: "\n".join(lines[: random.choice([None, -1])])}, pd.DataFrame(rows))


def retrieval(random):
    documents = [word.replace(" ", "") for word in random.sample(ODD_WORDS, 5)]
    return pd.DataFrame(
        {"query": f"q{query}", "document": document, "score": score, "relevance": relevance}
        for query in range(random.randint(6, 9))
        for document, score, relevance in zip(
            documents, random.sample(range(90), 5), random.sample([2, 1, 0, 0, 0], 5), strict=True
        )
    )


def trec(random, with_beir=False):
    clean, gap = retrieval(random), random.choice([" ", "\t"])
    rows = list(clean.sample(frac=1, random_state=random.randrange(99)).itertuples(False, None))
    run = [
        gap.join([q, "Q0", d, str(k + 1), f"{s}.5", "bm25"]) for k, (q, d, s, _) in enumerate(rows)
    ]
    key = "\n".join(gap.join([q, "0", d, str(r)]) for q, d, _, r in rows)
    if with_beir:
        table = clean[["query", "document", "relevance"]]
        key = table.to_csv(sep="\t", index=False, header=["query-id", "corpus-id", "score"])
    name = "test.tsv" if with_beir else random.choice(["qrels", "qrels.txt"])
    files = {random.choice(["a.run", "a.txt"]): "\n".join(run), name: key}
    return Saved(files, clean, {"answers": name})


def beir(random):
    return trec(random, with_beir=True)


def json_document(random):
    clean = graded(random)
    rows, summary = clean.to_dict("records"), {"accuracy": 0.123, "total": len(clean)}
    layouts = [
        {"summary": summary, "details": rows},
        {"run": {"metrics": summary, "data": {"cases": rows}}},
        {"results": rows, "failures": [row for row in rows if not row["correct"]]},
        {row["id"]: {"correct": row["correct"], "note": "x"} for row in rows},
        {"summary": summary, "items": {r["id"]: {"eval": {"passed": r["correct"]}} for r in rows}},
        {"summary": summary} | {row["id"]: {"correct": row["correct"]} for row in rows},
        {row["id"]: row["correct"] for row in rows},
        clean.to_dict("list") | {"accuracy": 0.123},
        json.loads(clean.to_json()),
        json.loads(clean.to_json(orient="index")),
        json.loads(clean.to_json(orient="table")),
        json.loads(clean.to_json(orient="split")),
        json.loads(clean.to_json(orient="split", index=False)),
    ]
    return Saved({"a.json": random.choice(layouts)}, clean)


def json_by_model(random):
    first = graded(random)
    models = {"old": first, "new": first.assign(correct=list(first["correct"][::-1]))}
    rows = {name: table.to_dict("records") for name, table in models.items()}
    layouts = [
        rows,
        {name: {"accuracy": 0.123, "results": own} for name, own in rows.items()},
        [{"model": name, "accuracy": 0.123, "results": own} for name, own in rows.items()],
    ]
    clean = pd.concat(table.assign(model=name) for name, table in models.items())
    return compared({"a.json": random.choice(layouts)}, clean)


def json_folds(random):
    clean = runs(random).rename(columns={"seed": "fold"})
    document = {}
    for name, own in clean.groupby("model"):
        scores = own["accuracy"].tolist()
        keyed = {f"fold_{k}": score for k, score in enumerate(scores)}
        document[name] = {"cv_accuracy": keyed if len(scores) % 2 else scores, "n": 100}
    return compared({"a.json": document}, clean)


def swe_bench(random):
    clean = graded(random)
    report = {f"{kind}_ids": [] for kind in ("resolved", "unresolved", "empty_patch", "error")}
    for row in clean.itertuples():
        report["resolved_ids" if row.correct else random.choice(list(report)[1:])].append(row.id)
    return Saved({"a.json": report | {"total_instances": len(clean), "schema_version": 2}}, clean)


def deepeval(random):
    table = examples(random)
    cases = [
        {
            "name": f"test_case_{row.Index}",
            "input": row.id,
            "actualOutput": "An answer.",
            "success": row.score >= 0.5,
            "metricsData": [
                {"name": "Fit", "score": row.score, "threshold": 0.5, "success": row.score >= 0.5}
            ],
        }
        for row in table.itertuples()
    ]
    run = {"testCases": cases, "conversationalTestCases": [], "metricsScores": []}
    document = random.choice([run, {"testRunData": run}])
    return Saved({"a.json": document}, table[["id", "score"]], {"score": "Fit"})


def any_table(random, table):
    """A frame, in one of the ways that pandas saves one."""
    records = table.to_dict("records")
    indexed = table.reset_index(names="")
    return random.choice(
        [{"a.csv": table}, {"a.csv": indexed}, {"a.json": records}, {"a.jsonl": Lines(records)}]
    )


def ragas(random):
    table = examples(random)
    saved = pd.DataFrame({"user_input": table["id"]})
    saved = saved.assign(retrieved_contexts=[[own] for own in table["id"]], response="An answer.")
    return Saved(
        any_table(random, saved.assign(faithfulness=table["score"])), table[["id", "score"]]
    )


def mlflow_table(random):
    table = examples(random)
    columns = ["inputs", "outputs", "closeness/v1/score", "closeness/v1/justification"]
    data = [[row.id, "An answer.", row.score, "By rule."] for row in table.itertuples()]
    files = random.choice(
        [
            {"a.json": {"columns": columns, "data": data}},
            any_table(random, pd.DataFrame(data, columns=columns)),
        ]
    )
    return Saved(files, table[["id", "score"]])


def mlflow_runs(random):
    clean = runs(random)
    names = {"model": "params.model", "seed": "params.seed", "accuracy": "metrics.accuracy"}
    saved = clean.rename(columns=names).assign(
        run_id=[f"{k + 160:032x}" for k in clean.index], experiment_id="1", status="FINISHED"
    )
    return compared(any_table(random, saved), clean)


def mlflow_folder(random):
    clean, files = runs(random), {}
    for row in clean.itertuples():
        meta = f"experiment_id: '1'\nlifecycle_stage: active\nstart_time: {row.Index}\nstatus: 3\n"
        own = {
            "meta.yaml": meta,
            "metrics/accuracy": f"100 0.1 0\n200 {row.accuracy} 1\n",
            "params/model": row.model,
            "params/seed": str(row.seed),
        }
        files |= {f"mlruns/1/run{row.Index}/{name}": text.encode() for name, text in own.items()}
    return compared(files, clean)


def helm(random):
    clean = graded(random)
    instances = [
        {
            "instance_id": row.id,
            "train_trial_index": 0,
            "stats": [
                {"name": {"name": name, "split": "test"}, "count": 1, "sum": float(value)}
                for name, value in [("exact_match", row.correct), ("num_prompt_tokens", 12)]
            ],
        }
        for row in clean.itertuples()
    ]
    spec = {"name": "quiz:model=m", "adapter_spec": {"model": "m"}}
    folder = {"run/per_instance_stats.json": instances, "run/run_spec.json": spec}
    return Saved(random.choice([{"per_instance_stats.json": instances}, folder]), clean)


def wandb_runs(random):
    clean = runs(random)
    names = [f"run-{k}" for k in clean.index]
    page = pd.DataFrame({"Name": names, "State": "finished", "Runtime": 61}).join(clean)
    summary = [
        {"accuracy": own, "_runtime": 1.5, "_wandb": {"runtime": 1}} for own in clean["accuracy"]
    ]
    config = clean[["model", "seed"]].to_dict("records")
    recipe = pd.DataFrame({"summary": summary, "config": config, "name": names})
    return compared(random.choice([{"a.csv": page}, any_table(random, recipe)]), clean)


def wandb_table(random):
    clean = graded(random)
    return Saved({"a.table.json": clean.to_dict("split", index=False)}, clean)


def promptfoo_csv(random):
    clean = graded(random)
    verdicts, scores = np.where(clean["correct"], "PASS", "FAIL"), clean["correct"] * 1.0
    new = {
        "[echo] {{word}}": clean["id"],
        "Status": verdicts,
        "Score": scores,
        "Named Scores": "{}",
    }
    old = {
        "[echo] {{word}}": [
            f"[{v}] ({s:.2f})\n\nSo." for v, s in zip(verdicts, scores, strict=True)
        ]
    }
    return Saved({"a.csv": pd.DataFrame({"word": clean["id"], **random.choice([new, old])})}, clean)


def promptfoo_lines(random):
    clean = graded(random)
    results = [
        {
            "promptIdx": 0,
            "testIdx": row.Index,
            "provider": {"id": "echo"},
            "prompt": {"label": "{{word}}"},
            "success": row.correct,
            "failureReason": 0 if row.correct else 1,
            "testCase": {"vars": {"word": row.id}},
        }
        for row in clean.itertuples()
    ]
    return Saved({"a.jsonl": Lines(random.sample(results, len(results)))}, clean)


def cross_validate(random):
    scores = runs(random)["accuracy"].tolist()
    table = pd.DataFrame({"fit_time": 0.5, "score_time": 0.1, "test_score": scores})
    files = random.choice([{"a.json": table.to_dict("list")}, any_table(random, table)])
    return Saved(files, pd.DataFrame({"fold": range(len(scores)), "score": scores}))


def cv_results(random):
    clean = runs(random).rename(columns={"seed": "fold", "accuracy": "score"})
    folds = clean.pivot(index="model", columns="fold", values="score")
    results = {f"split{fold}_test_score": folds[fold].tolist() for fold in folds}
    results |= {"param_kernel": list(folds.index), "mean_fit_time": [0.5, 0.6]}
    results |= {"params": [{"kernel": name} for name in folds.index]}
    results |= {"mean_test_score": folds.mean(axis=1).tolist()}
    files = random.choice([{"a.json": results}, any_table(random, pd.DataFrame(results))])
    return Saved(files, clean)


def battles(random):
    names = random.sample(ODD_WORDS, 3)
    pairs = [(a, b) for a in names for b in names if a != b] * random.randint(3, 5)
    clean = pd.DataFrame(pairs, columns=["model_a", "model_b"])
    winner = np.array(random.choices(["model_a", "model_b", "tie"], k=len(pairs)))
    named = np.select([winner == side for side in clean], [clean[side] for side in clean], "tie")
    hot = {f"winner_{own}": (winner == own) * 1 for own in ("model_a", "model_b", "tie")}
    saved = clean.assign(**random.choice([{"winner": winner}, {"winner": named}, hot]))
    return Saved(any_table(random, saved), clean.assign(winner=winner), command="rank")


def label_sheet(random):
    table = examples(random, 24)[["id", "correct"]].assign(
        response=lambda own: "It is " + own["id"]
    )
    sheet = evalaudit.to_label(table, n=14, seed=random.randrange(99)).to_frame()
    sheet["human"] = [1, 0, *random.choices([0, 1], k=12)]
    composed = table.assign(id=table["id"].str.normalize("NFC"))
    clean = composed.merge(sheet[["id", "human"]], how="left")
    sheet["human"] = sheet["human"].map(random.choice([{0: 0, 1: 1}, {0: "Fail", 1: "Pass"}]))
    files = {"a.csv": table, "todo.csv": sheet.sample(frac=1, random_state=random.randrange(99))}
    return Saved(files, clean, {"metadata": "todo.csv"}, {"human": "human"})


def config(random):
    table, name = examples(random), random.choice(ODD_WORDS[:5])
    table = table[["id", "score"]].assign(
        topic=[name, name, "other"] * 3 + [name] * (len(table) - 9)
    )
    options = {"confidence": 0.8, "where": f"topic={name}", "range": "0:2", "no_cluster": True}
    spelled = json.dumps(name, ensure_ascii=False)
    keys = [
        random.choice(["confidence = 0.8", 'confidence="80%"  # a comment']),
        random.choice([f"where = {{ topic = [{spelled}] }}", f"where = 'topic={name}'"]),
        random.choice(["range = [0, 2]", '  range = "0:2"']),
        random.choice(["no-cluster = true", "no_cluster = true"]),
    ]
    text = "\n".join([random.choice(["", "[tool.evalaudit]"]), *random.sample(keys, 4), ""])
    return Saved({"a.csv": table, "a.toml": text}, table, {"config": "a.toml"}, options)


WRITERS = [
    junit,
    npy_grades,
    npy_fields,
    npy_answers,
    conll,
    trec,
    beir,
    json_document,
    json_by_model,
    json_folds,
    swe_bench,
    deepeval,
    ragas,
    mlflow_table,
    mlflow_runs,
    mlflow_folder,
    helm,
    wandb_runs,
    wandb_table,
    promptfoo_csv,
    promptfoo_lines,
    cross_validate,
    cv_results,
    battles,
    label_sheet,
    config,
]
