"""The HTML page, in a real browser."""

import json
import os
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import evalaudit
from evalaudit.commands.compare import changes
from tests.helpers import EXAMPLES, TOOLS, figures, frame

N = 200
ROWS = np.arange(N)
HOSTILE = (
    "</script><script>window.hacked=1</script><img src=x onerror='window.hacked=1'><!-- \x1b[31m"
)


@pytest.fixture(scope="module")
def browser():
    found = shutil.which("chromium") or shutil.which("google-chrome")
    if not found and "CI" not in os.environ:
        pytest.skip("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=found, args=quiet)


@pytest.fixture
def opened(browser, write, tmp_path):
    """Runs a command, and opens its page. The page must fetch nothing and raise no error."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))

    def run(*inputs, command=evalaudit.compare, **options):
        command(*inputs, output="report.html", **options)
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield run
    page.close()
    assert faults == []


def answers(name, correct, **more):
    """The first 30 rows are broken by `new`, and the next 60 are fixed."""
    texts = [f"{name} says\nnumber {k} is {'odd' if k % 2 else 'even'}" for k in ROWS]
    questions = [f"Is {k} odd or even, {'all in all, ' * 10}?" for k in ROWS]
    topic = [f"unit {k % 4 * 5}" for k in ROWS]
    return frame(
        **{"question": questions, "topic": topic, "response": texts} | more, correct=correct
    )


OLD = answers("old", ((ROWS < 30) | (ROWS >= 90)).astype(int))
NEW = answers("new", (ROWS >= 30).astype(int)).iloc[::-1]


def ids(page):
    return page.locator("article header b").all_inner_texts()


def test_it_has_the_verdict_the_plot_and_both_outputs_side_by_side(opened, write):
    page = opened(write("old.csv", OLD), write("new.csv", NEW))
    assert "new is better than old" in page.locator("main > p").first.inner_text()
    assert page.evaluate("document.getElementById('plot').naturalWidth") > 300
    card = page.locator("article").nth(7)
    assert "broken" in card.inner_text() and "Is 7 odd or even" in card.inner_text()
    left, right = card.locator(".side").all()
    assert left.inner_text() == "old: right\nresponse\nold says\nnumber 7 is odd"
    assert right.inner_text() == "new: wrong\nresponse\nnew says\nnumber 7 is odd"
    assert left.bounding_box()["y"] == right.bounding_box()["y"]


def test_examples_can_be_searched_and_filtered(opened):
    page = opened({"old": OLD, "new": NEW})
    assert page.locator("#count").inner_text() == "Showing 50 of 90."
    page.click("#more")
    assert ids(page) == [f"q{k}" for k in range(90)] and page.locator("#more").is_hidden()
    topics = page.locator(".grouping option").all_inner_texts()
    assert topics == ["any", "unit 0", "unit 5", "unit 10", "unit 15"]
    page.select_option(".grouping", label="unit 5")
    page.select_option("#way", label="broken (30)")
    assert ids(page) == [f"q{k}" for k in range(1, 30, 4)]
    page.fill("#search", "NUMBER 13")
    assert ids(page) == ["q13"]
    page.fill("#search", "response")  # a column's name is not part of any example
    assert page.locator("#count").inner_text() == "No example matches."


def test_users_text_stays_text(opened):
    tables = [own.assign(response=HOSTILE, topic=own.topic + HOSTILE) for own in (OLD, NEW)]
    page = opened({"old": tables[0], HOSTILE: tables[1]}, by="topic")
    assert page.evaluate("window.hacked") is None and page.locator("img").count() == 1
    assert page.locator(".side .text").first.inner_text() == HOSTILE.replace("\x1b", r"\x1b")


def test_a_long_list_keeps_its_largest_changes_and_says_so(opened, monkeypatch):
    monkeypatch.setattr(changes, "MOST_EXAMPLES", 6)
    page = opened({"old": frame(loss=ROWS * 0 + 500), "new": frame(loss=ROWS + 400)})
    assert ids(page) == ["q199", "q198", "q197", "q0", "q1", "q2"]
    assert page.locator(".way").all_inner_texts() == ["worse"] * 3 + ["better"] * 3
    assert "6 of the 199 examples" in page.locator("#left-out").inner_text()


def test_each_candidate_and_metric_has_its_own_list(opened):
    tables = {
        name: own.assign(f1=ROWS / N) for name, own in zip("abc", [OLD, OLD, NEW], strict=True)
    }
    page = opened(tables)
    assert page.locator("#list option:checked").inner_text() == "c against a, in correct"
    page.select_option("#list", label="b against a, in f1")
    assert page.locator("#count").inner_text() == "No example changed."


def test_it_says_why_a_metric_has_no_examples(opened):
    tables = [frame(label=ROWS % 2, probability=(ROWS * k % 7) / 7) for k in (2, 3)]
    assert "No examples are listed for 'auc'" in opened(*tables).inner_text("#changes")


@pytest.mark.parametrize("command", ["summarize", "rank", "power", "sweep_correct", "check"])
def test_every_command_has_a_page(opened, command):
    files = [EXAMPLES / f"{name}.csv" for name in ("logistic", "svm")][
        : 1 if command == "check" else 2
    ]
    page = opened(*files, command=getattr(evalaudit, command))
    assert page.locator("table").count() and not page.locator("#changes").count()
    assert page.locator("#plot").count() == (command != "check")


def first_change(*inputs, **options):
    return evalaudit.compare(*inputs, output="report.html", **options).changes.lists[0].examples[0]


def test_asking_for_a_page_changes_no_figure_and_no_field(write):
    files = write("old.csv", OLD.assign(label="odd")), write("new.csv", NEW.assign(label="odd"))
    plain, paged = evalaudit.compare(*files), evalaudit.compare(*files, output="report.html")
    assert figures(paged) == figures(plain) and paged.data == plain.data
    assert "number 7" not in json.dumps(paged.to_dict()) and plain.changes is None


def test_texts_follow_their_rows_past_a_filter_and_a_row_of_totals(write):
    total = pd.DataFrame({"id": ["Total"], "correct": [170]})
    files = write("old.csv", OLD), write("new.csv", pd.concat([total, NEW])[list(NEW)])
    found = first_change(*files, where="topic=unit 10")
    assert (found.id, found.candidate_output) == (
        "q2",
        [("response", "new says\nnumber 2 is even")],
    )


def test_a_file_with_a_column_a_model_gives_each_its_own_output(write):
    wide = frame(
        base_response="no idea", ft_response="so it is", base_correct=ROWS % 2, ft_correct=1
    )
    found = first_change(write("wide.csv", wide))
    assert found.baseline_output == [("base_response", "no idea")]
    assert found.candidate_output == [("ft_response", "so it is")]


def test_text_of_unknown_name_is_placed_by_whether_it_differs(write):
    names = {"question": "frage", "response": "antwort"}
    found = first_change(OLD.rename(columns=names), NEW.rename(columns=names))
    assert [own[0][0] for own in found[-3:]] == ["frage", "antwort", "antwort"]


def test_draws_that_differ_are_each_shown(write):
    draws = {"id": ROWS // 2, "sample": ROWS % 2}
    old = frame(**draws, response=["a", "b"] * 100, correct=1)
    found = first_change(old, frame(**draws, response="c", correct=0))
    assert [text for _, text in found.baseline_output] == ["a", "b"]
    assert found.candidate_output == [("response", "c")]


def test_long_texts_lose_their_middle_and_share_a_limit(write, monkeypatch):
    monkeypatch.setattr(changes, "MOST_TEXT", 100_000)
    monkeypatch.setattr(changes, "FIRST_TRIED", 5)
    tables = [own.assign(response=f"start {'x' * 9000} end") for own in (OLD, NEW)]
    (listed,) = evalaudit.compare(*tables, output="report.html").changes.lists
    text = listed.examples[0].baseline_output[0][1]
    assert text.startswith("start") and text.endswith("end") and "5,010 characters left out" in text
    assert (len(listed.examples), listed.worse, listed.better) == (12, 30, 60)


def test_the_limit_holds_where_later_texts_are_longer(write, monkeypatch):
    monkeypatch.setattr(changes, "MOST_TEXT", 50_000)
    monkeypatch.setattr(changes, "FIRST_TRIED", 2)
    texts = np.where(np.isin(ROWS, [0, 30]), "short", "x" * 3000)
    tables = [own.assign(response=texts[own.index]) for own in (OLD, NEW)]
    (listed,) = evalaudit.compare(*tables, output="report.html").changes.lists
    assert 2 < len(listed.examples) <= 11


def test_an_answer_that_both_models_share_is_shown_as_the_truth(write):
    found = first_change(OLD.assign(answer="even"), NEW.assign(answer="even"))
    assert ("answer", "even") in found.shared
    assert [name for name, _ in found.candidate_output] == ["response"]


def test_lines_of_text_are_shown_with_their_reference(write):
    new, truth = (write(f"{word}.txt", f"{word} b c / d e f") for word in "xy")
    found = first_change(truth, new, answers=truth, metric="wer")
    assert found[-3:] == ([("reference", "y b c")], [("output", "y b c")], [("output", "x b c")])


def tools_change(old, new):
    found = first_change(old, new)
    return [dict(side) for side in found[-3:]]


def test_promptfoos_outputs_and_reasons_are_shown(write):
    log = json.loads((TOOLS / "promptfoo/repeats.json").read_text())
    for result in log["results"]["results"]:
        result |= {"success": False, "response": {"output": "mauve"}}
        result["gradingResult"] = {"reason": "No such colour"}
    new = write("new.json", json.dumps(log).encode())
    shared, before, after = tools_change(TOOLS / "promptfoo/repeats.json", new)
    assert after == {"output": "mauve", "reason": "No such colour"}
    assert before["output"] != "mauve" and all(name.startswith("vars.") for name in shared)


def test_inspects_outputs_follow_their_samples_in_any_order(write):
    for name, value in (("old", "C"), ("new", "I")):
        samples = [
            {"id": k, "epoch": 1, "input": f"Say {k}", "metadata": {}, "target": str(k)}
            | {"scores": {"match": {"value": value if k == 2 else "C"}}}
            for k in range(9)
        ]
        with zipfile.ZipFile(f"{name}.eval", "w") as log:
            log.writestr(
                "header.json",
                json.dumps({"status": "success", "eval": {"task": "t", "model": name}}),
            )
            log.writestr("summaries.json", json.dumps(samples))
            for own in samples[::-1]:
                output = {"choices": [{"message": {"content": f"{name} {own['id']}"}}]}
                log.writestr(f"samples/{own['id']}.json", json.dumps(own | {"output": output}))
    expected = [{"input": "Say 2", "target": "2"}, {"output": "old 2"}, {"output": "new 2"}]
    assert tools_change("old.eval", "new.eval") == expected


def test_lm_evals_reply_is_shown_with_what_its_filter_kept(write):
    for name, right in (("old", 1), ("new", 0)):
        sample = {"doc": {"question": "2 + 2?"}, "target": "4", "exact_match": right}
        sample |= {"resps": [[f"It is {3 + right}."]], "filtered_resps": [str(3 + right)]}
        write(f"{name}.jsonl", " / ".join(json.dumps({"doc_id": k} | sample) for k in range(9)))
    shared, _, after = tools_change("old.jsonl", "new.jsonl")
    assert (shared["target"], after) == ("4", {"response": "It is 3.", "filtered_response": "3"})


def test_deepevals_output_is_shown_with_each_metrics_reason(write):
    for name, passed in (("old", True), ("new", False)):
        metric = {"name": "Tone", "score": 0.5, "reason": f"{name} tone"}
        case = {"success": passed, "actualOutput": name, "metricsData": [metric]}
        cases = [case | {"name": f"greets {who}", "input": who} for who in "abcdefg"]
        write(f"{name}.json", json.dumps({"testCases": cases, "testPassed": 0}))
    after = tools_change("old.json", "new.json")[2]
    assert after == {"actual_output": "new", "reason": "Tone: new tone"}


def test_a_tools_outputs_can_be_drawn_for_people_to_label(write):
    sheet = evalaudit.to_label(TOOLS / "inspect/two_scorers.eval", n=2, output="todo.csv").sheet
    assert sheet[0]["output"].startswith("Default output")


def test_a_printed_page_has_the_examples_too(write, cli):
    done = cli("compare", write("old.csv", OLD), write("new.csv", NEW), "--format", "html")
    assert done.stdout.startswith("<!doctype html>") and "number 7 is odd" in done.stdout


def test_a_column_for_each_label_is_shown_as_the_labels_names(write):
    key = write("key.csv", frame(cat=ROWS % 2, dog=ROWS % 3 // 2))
    new = write("new.csv", frame(cat=1 + 0 * ROWS, dog=ROWS % 2))
    (listed,) = evalaudit.compare(key, new, answers=key, output="report.html").changes.lists
    shown = {one.id: [side[0][1] for side in one[-3:]] for one in listed.examples}
    assert (shown["q0"], shown["q1"]) == (["(none)", "(none)", "cat"], ["cat", "cat", "cat, dog"])
