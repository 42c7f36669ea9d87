"""A log with a field missing or of the wrong type gets an error of ours, and never a crash."""

import gzip
import json
import random
import shutil
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import evalaudit
from evalaudit import InputError
from evalaudit.cli import main
from tests.helpers import TOOLS
from tests.reading.test_wandb_runs import SEEDED, recipe

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

DELETED = object()
ODD_VALUES = [DELETED, None, True, -1, 0.5, "", "text", [], [1], [{}], {}, {"a": [None]}]
MUTATIONS = 60
# Each input, and the pattern for the file in it that is changed.
LOGS = [
    ("lm-eval/filters", "samples_*"),
    ("lm-eval/filters", "results_*"),
    ("lm-eval/groups", "results_*"),
    ("inspect/reducers.json.gz", None),
    ("inspect/errored.eval", None),
    ("promptfoo/repeats.json", None),
    ("promptfoo/outputs.jsonl", None),
    ("wandb.json", None),
]


class Copy:
    """A copy of a log in the working folder, which is saved again with one field changed."""

    def __init__(self, name, pattern=None):
        self.input = self.file = Path(Path(name).name)
        if pattern:
            self.file = next(shutil.copytree(TOOLS / name, self.input).rglob(pattern))
        elif name == "wandb.json":
            recipe(**SEEDED).to_json(self.file, orient="records")
        else:
            shutil.copy(TOOLS / name, self.file)
        self.content = self._load()

    def _load(self):
        if self.file.suffix == ".eval":
            with zipfile.ZipFile(self.file) as archive:
                return {name: json.loads(archive.read(name)) for name in archive.namelist()}
        data = self.file.read_bytes()
        if self.file.suffix == ".jsonl":
            return list(map(json.loads, data.splitlines()))
        return json.loads(gzip.decompress(data) if self.file.suffix == ".gz" else data)

    def save(self, path, value):
        content = changed(self.content, path, value)
        if self.file.suffix == ".eval":
            with zipfile.ZipFile(self.file, "w") as archive:
                for name, part in content.items():
                    archive.writestr(name, json.dumps(part))
        else:
            parts = content if self.file.suffix == ".jsonl" else [content]
            self.file.write_text("\n".join(map(json.dumps, parts)))
        return self.input


def changed(part, path, value):
    part, (first, *rest) = part.copy(), path
    if rest or value is not DELETED:
        part[first] = changed(part[first], rest, value) if rest else value
    else:
        del part[first]
    return part


def paths(part, above=()):
    if isinstance(part, dict | list):
        for step in part if isinstance(part, dict) else range(len(part)):
            yield (*above, step)
            yield from paths(part[step], (*above, step))


def fields(content):
    """The paths to each field, with the items of a list taken as one field."""
    found = defaultdict(list)
    for path in paths(content):
        found[tuple(step if isinstance(step, str) else 0 for step in path)].append(path)
    return list(found.values())


@pytest.mark.usefixtures("write")
@pytest.mark.parametrize(("name", "pattern"), LOGS)
def test_no_changed_field_causes_a_crash(name, pattern):
    log, rng, refused = Copy(name, pattern), random.Random(0), 0
    options = {"where": "filter=digits"} if "filters" in name else {}
    options |= {"missing": "drop"} if "errored" in name else {}
    candidates = fields(log.content)
    # Most of a log is deep detail that no reader uses.
    weights = [3.0 ** -len(own[0]) for own in candidates]
    for own in rng.choices(candidates, weights, k=MUTATIONS):
        try:
            evalaudit.summarize(log.save(rng.choice(own), rng.choice(ODD_VALUES)), **options)
        except InputError:
            refused += 1
    assert 0 < refused < MUTATIONS


@pytest.mark.usefixtures("write")
@pytest.mark.parametrize("name", ["inspect/epochs.eval", "promptfoo/repeats.json"])
def test_a_log_that_is_cut_short_is_refused(name):
    data, path = (TOOLS / name).read_bytes(), Path(Path(name).name)
    for size in range(1, len(data) - 2, len(data) // 20):
        path.write_bytes(data[:size])
        with pytest.raises(InputError, match=r"damaged zip|not valid JSON"):
            evalaudit.summarize(path)


@pytest.mark.usefixtures("write")
@pytest.mark.parametrize(
    ("log", "path", "value", "message"),
    [
        (LOGS[0], (2, "doc_id"), DELETED, "line 3: the field 'doc_id' is missing"),
        (LOGS[0], (0, "filter"), [], "line 1: the field 'filter' is a list, where lm-eval writes"),
        (LOGS[1], ("configs", "say_it", "filter_list", 1), 1, "'configs.say_it.filter_list[1]'"),
        (LOGS[2], ("group_subtasks", "evenly"), "few", "'group_subtasks.evenly' is text"),
        (LOGS[3], ("samples", 1, "id"), None, "'samples[1].id' is null"),
        (LOGS[3], ("eval", "config", "epochs"), True, "'eval.config.epochs' is true or false"),
        (LOGS[4], ("header.json", "eval"), DELETED, "header.json: the field 'eval' is missing"),
        (LOGS[4], ("summaries.json",), {}, "summaries.json: the content is an object"),
        (LOGS[5], ("results", "results", 3, "testIdx"), "3", "'results.results[3].testIdx'"),
        (LOGS[6], (1, "provider"), "echo", "line 2: the field 'provider' is text"),
        (LOGS[7], (4, "config"), "{'model': 'b', 'se", "item 5: the field 'config' is not a whole"),
    ],
)
def test_the_error_names_the_field(log, path, value, message):
    with pytest.raises(InputError) as caught:
        evalaudit.summarize(Copy(*log).save(path, value))
    assert message in str(caught.value)


def test_json_that_is_too_deep_to_walk_is_refused(write):
    with pytest.raises(InputError, match="too deep"):
        evalaudit.summarize(write("a.json", '{"a":' * 1200 + "1" + "}" * 1200))


@pytest.mark.parametrize("fault", [TypeError, KeyError, AttributeError, ValueError])
@pytest.mark.parametrize(
    ("function", "log"),
    [
        ("inspect_logs._has_whole_metadata", "inspect/epochs.eval"),
        ("inspect_logs._grades", "inspect/epochs.json.gz"),
        ("lm_eval._absent_rows", "lm-eval/seed1"),
        ("promptfoo._model_names", "promptfoo/repeats.json"),
    ],
)
def test_a_fault_in_a_reader_is_reported_as_our_bug(monkeypatch, capsys, function, log, fault):
    def broken(*_):
        raise fault("a slip")

    monkeypatch.setattr(f"evalaudit.io.tools.{function}", broken)
    assert main.run("summarize", {"files": [str(TOOLS / log)]}) == main.BUG
    assert "This is a bug in evalaudit" in capsys.readouterr().err
