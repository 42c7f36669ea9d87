"""Each format gives the clean CSV's result however it was saved, and an InputError at worst."""

import gzip
import json
import signal
import tempfile
from contextlib import chdir, contextmanager
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evalaudit
from evalaudit import InputError
from tests.helpers import TOOLS
from tests.reading.saved_formats import WRITERS, Lines, Saved, npy_bytes
from tests.reading.saving import saved, with_a_wrong_field, with_wrong_bytes

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
RANDOMS = st.randoms(use_true_random=True)
LONGEST_SECONDS = 60
LOGS = [
    "deepeval/20270104_140000",
    "deepeval/flipped.json",
    "helm/per_instance_stats.json.gz",
    "junit/gotestsum.xml",
    "junit/jest.xml",
    "junit/pytest.xml",
    "mlflow/genai.csv.gz",
    "mlflow/search_runs.csv",
    "promptfoo/repeats.csv",
    "promptfoo/scenarios.jsonl",
    "ragas/results.csv",
]


def log_writer(name):
    """For a log that the tool itself wrote, which has more fields than ours."""

    def writer(_):
        path, content = Path(name.removesuffix(".gz")), (TOOLS / name).read_bytes()
        text = (gzip.decompress(content) if name.endswith(".gz") else content).decode()
        if path.suffix == ".csv":
            value = pd.read_csv(TOOLS / name, dtype=str, keep_default_na=False)
        elif path.suffix == ".jsonl":
            value = Lines(map(json.loads, text.splitlines()))
        else:
            value = text if path.suffix == ".xml" else json.loads(text)
        return Saved({path.name: value}, None, {"missing": "drop"})

    writer.__name__ = name
    return writer


@contextmanager
def in_time():
    """Raise an error in place of hanging."""

    def stop(*_):
        pytest.fail(f"This took over {LONGEST_SECONDS} seconds.")

    earlier = signal.signal(signal.SIGALRM, stop)
    signal.alarm(LONGEST_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, earlier)


def result_of(command, files, options):
    """`files` gives, for each name that the options use, the name and bytes to write."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder), in_time():
        for name, content in files.values():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        options = {name: files.get(value, [value])[0] for name, value in options.items()}
        (first, _), *_ = files.values()
        return getattr(evalaudit, command)(first.partition("/")[0], **options)


def figures(result):
    found = [*result.models, *result.comparisons]
    return sorted(repr([own.n, *map(rounded, (own.estimate, own.low, own.high))]) for own in found)


def rounded(number):
    return None if number is None else round(number + 1e-11, 8)


def check_same_result(writer, random):
    case = writer(random)
    clean = {"a.csv": ("a.csv", case.clean.to_csv(index=False).encode())}
    files = {name: saved(name, content, random) for name, content in case.files.items()}
    expected = figures(result_of(case.command, clean, case.clean_options))
    assert figures(result_of(case.command, files, case.options)) == expected


def check_damaged(writer, random):
    case = writer(random)
    files = {name: saved(name, content, random) for name, content in case.files.items()}
    # Beside a plain table, it is the sheet or the config file that is of interest.
    is_side_file = not case.options.keys().isdisjoint({"metadata", "config"})
    name = random.choice(list(files)[is_side_file:])
    if isinstance(case.files[name], str | bytes) or random.random() < 0.3:
        for _ in range(random.randint(1, 3)):
            files[name] = files[name][0], with_wrong_bytes(files[name][1], random)
    else:
        files[name] = saved(name, with_a_wrong_field(case.files[name], random), random)
    try:
        result = result_of(case.command, files, case.options)
    except InputError as error:
        assert str(error).endswith((".", "?"))
    else:
        assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["models"] and str(result)


@pytest.mark.parametrize("writer", WRITERS, ids=lambda writer: writer.__name__)
@settings(max_examples=10)
@given(random=RANDOMS)
def test_same_result_as_the_clean_file(writer, random):
    check_same_result(writer, random)


@pytest.mark.parametrize(
    "writer", [*WRITERS, *map(log_writer, LOGS)], ids=lambda writer: writer.__name__
)
@settings(max_examples=20)
@given(random=RANDOMS)
def test_a_damaged_file_gives_a_result_or_an_input_error(writer, random):
    check_damaged(writer, random)


RUN = b"experiment_id: '1'\nlifecycle_stage: active\nstart_time: 1\nstatus: 3\n"
WORDS = npy_bytes(np.array(["yes", "no"]), Random(0))


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.conll": b"-DOCSTART- O O\n"}, "a.conll has no tokens"),
        ({"a.npy": WORDS.replace(b"y\0\0\0", b"y\0\0\1")}, "damaged .npy file .its text"),
        ({"a.csv": b"run_id,experiment_id,metrics.f1\nx,1,\n"}, "No run in a.csv logged a metric"),
        ({"runs/1/x/meta.yaml": RUN, "runs/1/x/params/lr": b"\xff"}, "params/lr is not text"),
    ],
)
def test_rare_damage_is_named(files, message):
    with pytest.raises(InputError, match=message):
        result_of("summarize", {name: (name, content) for name, content in files.items()}, {})
