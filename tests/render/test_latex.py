import os
import re
import shutil
import string
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import evalaudit
from evalaudit.render.latex import as_latex
from evalaudit.render.latex.escaping import escaped
from evalaudit.render.typeset import with_interval
from evalaudit.results.units import Units
from tests.helpers import changes, frame
from tests.render.test_outputs import CALLS, SWEEP, A, B, hostile

PAPER = (
    r"\documentclass[%s]{article}%s\usepackage{booktabs,graphicx}\begin{document}%s\end{document}"
)
# ruff: noqa: RUF001
AWKWARD = [
    "[x] first",
    "*starred",
    r"a_b 5% $1 #2 & {c} ~d ^e \f",
    r"\end{table}\input{missing}^^M",
    "<g> | h",
    "x--y !`z ?`w",
    "Müller ça Łódź ß α ≤ í",
    "日本語 🙂 ð",
    "new\nline\x00\x1b",
]


@pytest.fixture
def pdflatex(write):
    """Compiles a file, and gives the text of its pages. Nothing may run off a page."""
    if not (shutil.which("pdflatex") and shutil.which("pdftotext")):
        assert not os.environ.get("CI"), "CI needs pdflatex and pdftotext to test LaTeX tables."
        pytest.skip("pdflatex or pdftotext is not installed")

    def run(source):
        Path("paper.tex").write_text(source, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
        done = subprocess.run([*command, "paper"], capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout[-2000:]
        log = Path("paper.log").read_text(errors="replace")
        assert re.findall(r"Float too large.*|Overfull \\vbox.*|Missing character.*", log) == []
        return subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"]).decode()

    return run


def rows(result):
    """The cells of each table's rows, with the headings first."""
    bodies = re.findall(r"\\toprule\n(.*?)\\bottomrule", as_latex(result), re.S)
    return [
        [line.removesuffix(r" \\").split(" & ") for line in body.splitlines() if line[-2:] == r"\\"]
        for body in bodies
    ]


def captions(result):
    return re.findall(r"\\caption\[.*?\]\{(.*)\}", as_latex(result))


@pytest.mark.parametrize(
    ("span", "digits", "signed", "latex"),
    [
        ((0.8012, 0.849, 0.8918), 3, False, "0.849 (0.801--0.892)"),
        ((-0.12, 0.1, 0.3), 2, False, "0.10 ($-$0.12 to 0.30)"),
        ((-0.3, -0.2, -0.1), 1, True, "$-$0.2 ($-$0.3 to $-$0.1)"),
        ((0.1, 0.2, 0.3), 1, True, "+0.2 (+0.1 to +0.3)"),
        ((-0.00002, 0.2, 0.4), 3, True, "+0.200 ($-$0.00002 to +0.400)"),
        ((2e-9, 0.2, 0.4), 1, True, "+0.2 (+2e$-$09 to +0.4)"),
        ((3, 4, None), 0, False, r"4 (3--$\infty$)"),
        ((None, 4, 5), 0, False, r"4 ($-$$\infty$ to 5)"),
        ((None, 4, None), 1, False, "4.0"),
        ((None, None, None), 1, False, "n/a"),
    ],
)
def test_a_cell_is_an_estimate_with_its_interval(span, digits, signed, latex):
    assert escaped(with_interval(span, Units("m", True, False), digits, signed)) == latex


def test_the_command_line_prints_and_writes_a_file_that_compiles_alone(cli, pdflatex):
    done = cli("compare", "old=80/100", "new=95/100", "--format", "latex", "--output", "t.tex")
    assert done.returncode == 0 and done.stdout == Path("t.tex").read_text()
    page = " ".join(pdflatex(done.stdout).split())
    # Wilson's intervals, as statsmodels gives them.
    assert "old 0.800 (0.711\N{EN DASH}0.867) new 0.950 (0.888\N{EN DASH}0.978)" in page
    assert "95% confidence intervals in brackets (Wilson); n = 100." in page.replace("ﬁ", "fi")
    assert "new +0.150 (+0." in page


def test_models_are_rows_and_metrics_are_columns():
    result = evalaudit.compare(B, A, metric=["accuracy", "mcc"])
    scores, differences = rows(result)
    assert scores[0] == ["Model", "accuracy", "MCC"]
    for model in result.models:
        (row,) = [row for row in scores if row[0] == model.name]
        cell = f"{model.estimate:.3f} ({model.low:.3f}--{model.high:.3f})"
        assert row[1 + (model.metric == "mcc")] == cell
    assert differences[0] == ["Model", "accuracy", "$p$", "MCC", "$p$"]
    assert differences[1][1].startswith("$-$0.028 ($-$0.04")
    assert captions(result)[1].startswith("Differences from svm,")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"confidence": 0.9}, r"90\% confidence intervals"),
        ({}, "Intervals and $p$-values are adjusted for multiple comparisons (max-t)."),
        ({"method": "exact"}, "(Holm), and the intervals are not."),
    ],
)
def test_the_caption_says_what_the_interval_is(options, words):
    assert words in captions(evalaudit.compare({"a": A, "b": B, "c": B}, **options))[1]


def test_a_few_models_in_one_metric_have_a_row_for_each_group_with_its_n():
    doses = ["0.5"] * 10 + ["0.25"] * 20
    table = rows(evalaudit.summarize(*changes(30, 5, 0, dose=doses), by="dose"))[1]
    assert table[0] == ["dose", "$n$", "model 1", "model 2"]
    assert [(*row[:2], row[2][:5]) for row in table[1:]] == [
        ("0.25", "20", "1.000"),
        ("0.5", "10", "0.500"),
    ]


def test_classes_are_sections_and_each_value_has_its_own_n():
    labels = list("aaaabbbb")
    models = {
        "x": frame(label=labels, pred=list("aaabbbbb")),
        "y": frame(label=labels, pred=labels),
    }
    table = rows(evalaudit.summarize(models, per_class=True))[1]
    assert table[0] == ["Model", "precision", "$n$", "recall", "$n$", "F1", "$n$"]
    assert "label: b" in table[4][0] and table[5][0].endswith("x")
    assert [cell.split()[0] for cell in table[5][1:5]] == ["0.800", "5", "1.000", "4"]


def test_a_ranking_has_its_ranges():
    (table,) = rows(evalaudit.rank("c=70/100", "a=91/100", "b=88/100"))
    assert [row[:3] for row in table[1:]] == [
        ["a", "1", "1--2"],
        ["b", "2", "1--2"],
        ["c", "3", "3"],
    ]


def test_a_sweep_gives_the_corrected_score_and_says_what_it_left_out():
    result = evalaudit.sweep_correct(SWEEP)
    winner = result.winner
    corrected = f"{winner.corrected:.3f} ({winner.low:.3f}--{winner.high:.3f})"
    assert f"the winner, {winner.name}, scores {corrected}." in captions(result)[0]
    trials = pd.DataFrame({"config": range(30), "accuracy": np.linspace(0.8, 0.8029, 30)})
    result = evalaudit.sweep_correct(trials)
    assert "the best 20 of the 30 configurations" in captions(result)[0]
    assert [row[1] for row in rows(result)[0][1:3]] == ["0.80290", "0.80280"]


def test_a_caption_says_when_there_is_no_interval():
    assert captions(CALLS["one row"]()) == ["Scores; $n$~=~1. The data gives no interval."]


def test_warnings_reach_the_author_as_comments():
    result = CALLS["two clusters"]()
    assert f"% Warning [{result.warnings[0].code}]: " in as_latex(result)


def test_every_result_compiles_inside_one_paper(pdflatex):
    data_sets = pd.DataFrame(
        {
            "model": np.repeat(list("abc"), 12),
            "dataset": [f"set {place}" for place in range(12)] * 3,
            "accuracy": np.random.default_rng(0).random(36),
        }
    )
    results = [call() for call in CALLS.values()]
    results += [hostile(), evalaudit.rank(data_sets), evalaudit.rank(A, B, by="label")]
    results.append(evalaudit.to_label(frame(answer=AWKWARD, judge=[1] * len(AWKWARD)), n=9))
    sources = list(map(as_latex, results))
    assert all(r"\caption" in source for source in sources)
    pages = pdflatex(PAPER % ("twocolumn", "", r"\clearpage{}".join([*sources, "The end."])))
    assert len(re.findall(r"Table \d+:", pages)) == "".join(sources).count(r"\caption")
    assert "The end." in pages and "Mean rank" in pages


@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}"])
def test_any_text_compiles_and_stays_text(pdflatex, preamble):
    everything = string.punctuation + "".join(map(chr, range(0xA0, 0x180)))
    before, after = changes(20, 5, 1, **{"k_%": [everything, "[a]"] * 10})
    models = {AWKWARD[3] + AWKWARD[7]: before} | dict.fromkeys(AWKWARD, after)
    source = as_latex(evalaudit.compare(models, by="k_%"))
    # The second run reads back the captions that the first one stored.
    for _ in range(2):
        page = pdflatex(PAPER % ("", preamble, r"\listoftables" + source))
    for text in ("[x] ", "*starred", "5% $1 #2 & {c}", r"\input{missing}", "<g> | h", "x--y"):
        assert text in page
    assert "[U+65E5][U+672C][U+8A9E]" in page and r"new\nline\x00\x1b" in page
    assert not {"\N{INVERTED EXCLAMATION MARK}", "\N{INVERTED QUESTION MARK}"} & set(page)


def test_accents_and_greek_are_typeset():
    assert escaped("é ï ç Š ß α ≤") == r"\'{e} \"{\i} \c{c} \v{S} {\ss} $\alpha$ $\leq$"
    assert escaped("e\N{COMBINING ACUTE ACCENT}") == r"\'{e}"


def test_a_long_or_wide_table_is_split_and_loses_nothing(pdflatex):
    scores = np.random.default_rng(0).random((8, 20))
    table = frame(**{f"s{place}": own for place, own in enumerate(scores)})
    models = {f"m{place}": table for place in range(80)} | {"x" * 5000 + "end": table}
    result = evalaudit.summarize(models, score=[f"s{place}" for place in range(8)])
    tables = rows(result)
    assert len(tables) > 4 and max(len(own[0]) for own in tables) < 9
    pages = pdflatex(as_latex(result))
    assert len(re.findall(r"0\.\d+ \(", pages)) == len(result.models) == 81 * 8


def test_more_tables_than_latex_can_hold_back_still_compile(pdflatex):
    groups = np.repeat(np.arange(150), 2)
    models = {f"m{n}": frame(correct=[0, 1] * 150, part=groups) for n in range(14)}
    source = as_latex(evalaudit.summarize(models, by="part"))
    assert source.count(r"\caption") > 60
    assert "part: 149" in pdflatex(source)
