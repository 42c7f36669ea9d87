"""SWE-bench's report, which lists the ids of each outcome."""

import json

import pytest

import evalaudit
from evalaudit import InputError
from tests.helpers import asked, estimates


def report(tmp_path, **changes):
    lists = {
        "resolved_ids": "abc",
        "unresolved_ids": "def",
        "empty_patch_ids": "g",
        "error_ids": "h",
    }
    document = {"total_instances": 8, **{name: list(ids) for name, ids in lists.items()}, **changes}
    (path := tmp_path / "report.json").write_text(json.dumps(document))
    return str(path)


def test_errors_and_empty_patches_are_not_resolved(tmp_path):
    assert estimates(evalaudit.summarize(report(tmp_path))) == [3 / 8]


def test_instances_that_were_not_submitted_are_missing(tmp_path):
    path = report(tmp_path, total_instances=10, incomplete_ids=["i", "j"])
    assert asked(evalaudit.summarize, path) == [{"missing": "wrong"}, {"missing": "drop"}]
    assert estimates(evalaudit.summarize(path, missing="wrong")) == [0.3]


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"total_instances": 9}, "outcomes of 8"), ({"error_ids": ["a"]}, "both as resolved")],
)
def test_a_report_that_contradicts_itself_is_refused(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        evalaudit.summarize(report(tmp_path, **changes))
