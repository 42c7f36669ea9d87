import random
import re
from dataclasses import replace

import numpy as np
import pytest
from rich.cells import cell_len

import evalaudit
from evalaudit.cautions import caution
from evalaudit.ordering import group_order
from evalaudit.render import layout
from evalaudit.render.markdown import as_markdown
from evalaudit.render.names import shortened
from evalaudit.render.terminal import report
from tests.helpers import changes, frame
from tests.render.results import by_topic, systems, with_candidates, with_groups
from tests.render.test_outputs import CALLS, A, B

NAMES = [f"{'maker-' * (k % 5)}model-{k:02}" for k in range(24)]


def lines_of(result, width=80):
    return report(result, width, True).plain.splitlines()


def flowing(result, width=80):
    return " ".join(report(result, width, True).plain.split())


def row_of(name, lines):
    (row,) = (line for line in lines if re.match(rf" *{re.escape(name)}  ", line))
    return row


@pytest.mark.parametrize("name", CALLS)
def test_the_verdict_leads_and_the_columns_come_next(name):
    result = CALLS[name]()
    top = " ".join(report(result, 80, True).plain.partition("\n\n")[0].split())
    if result.gate:
        lines = lines_of(result)
        assert lines[0].startswith("Gate ") and lines[0] == lines[-1]
        assert top in [f"{lines[0]} {why} {layout.context(result)}" for why in result.gate.reasons]
    else:
        assert top == " ".join([*result.summary[:1], layout.context(result)]).strip()
    assert all(sentence in flowing(result) for sentence in result.summary)
    assert [line for line in lines_of(result) if line.endswith(" ")] == []


@pytest.mark.parametrize("width", [80, 120])
@pytest.mark.parametrize("command", [evalaudit.compare, evalaudit.rank, evalaudit.summarize])
def test_24_models_fit_a_screen_with_a_bar_beside_each_score(command, width):
    result = command(systems(NAMES))
    lines = lines_of(result, width)
    assert len(lines) <= 50 and max(map(cell_len, lines)) <= width
    drawn = [line for line in lines if re.search("[●│]", line)]
    assert [re.search(r"-(\d\d) ", line)[1] for line in drawn] == [
        m.name[-2:] for m in result.models
    ]
    assert all(f"{m.estimate:.1%}" in line for m, line in zip(result.models, drawn, strict=True))


def test_a_narrow_terminal_says_which_columns_it_leaves_out():
    result = evalaudit.compare(systems(NAMES[:5]))
    assert "n = 200. A wider terminal also shows each score's interval, p, fixed" in flowing(result)
    assert "wider terminal" not in flowing(result, 160)
    pair = result.comparisons[0]
    assert re.search(
        rf" {pair.fixed} +{pair.broken}  ", row_of(pair.candidate, lines_of(result, 160))
    )


@pytest.mark.parametrize("width", range(80, 130, 3))
def test_fixed_and_broken_are_shown_or_left_out_together(width):
    lines = lines_of(evalaudit.compare(A, B, gate="better"), width)
    assert (" fixed " in row_of("model", lines)) == (" broken " in row_of("model", lines))


def test_one_comparison_keeps_every_figure_at_80_columns():
    text = flowing(evalaudit.compare(A, B))
    assert "svm 98.78% 97.82 to 99.32 +2.8 +1.6 to +4.3 better" in text
    assert "n = 899, p < 0.0001, fixed = 27, broken = 2." in text


def test_namesakes_share_a_row():
    old, new = (systems(["org/a", "org/b", "c"], seed=seed) for seed in (0, 1))
    result = evalaudit.compare({"old": old, "new": new})
    (grid,) = layout.grids(result)
    scores = {model.name: f"{model.estimate:.1%}" for model in result.models}
    assert grid.title == "accuracy: new against old" and grid.header[:3] == ["model", "old", "new"]
    assert [row.cells[:3] for row in grid.rows] == [
        [name, scores[f"old/{name}"], scores[f"new/{name}"]] for name in ("org/a", "org/b", "c")
    ]


def test_metrics_and_classes_share_one_table():
    result = evalaudit.compare(A, B, metric=["accuracy", "mcc"], per_class=True)
    (grid,) = layout.grids(result)
    expected = {(pair.metric,): pair for pair in result.comparisons}
    expected |= {(p.metric, g.value): p for g in result.groups for p in g.comparisons}
    assert {row.path: (row.span, row.axis.units.name) for row in grid.rows} == {
        path: ((pair.low, pair.estimate, pair.high), path[0]) for path, pair in expected.items()
    }
    assert sum("●" in line for line in lines_of(result)) == 32


def test_metrics_in_other_units_do_not_share_a_scale():
    rng = np.random.default_rng(0)
    table = systems("ab", latency=rng.normal(5000, 10, 200))
    table.loc[table.model == "b", "latency"] += rng.normal(900, 50, 200)
    result = evalaudit.compare(table, score=["correct", "latency"])
    worse, slower = (row_of(name, lines_of(result)) for name in ("correct", "latency"))
    assert worse.index("│") == slower.index("│")
    assert worse.index("●") + 3 < worse.index("│") < slower.index("●") - 3
    assert "Lower is better for latency" in flowing(result)


def test_one_models_metrics_share_a_scale_where_they_are_alike_in_size():
    rng = np.random.default_rng(0)
    scores = {
        "faithfulness": rng.uniform(0.1, 0.3, 50),
        "relevance_score": rng.uniform(0.7, 0.9, 50),
    }
    scores = {"latency": rng.normal(900, 9, 50), **scores}
    result = evalaudit.summarize(frame(**scores))
    lines = lines_of(result)
    other, low, high = (next(x for x in lines if x.startswith(f"{n}  ")) for n in scores)
    assert re.search(r" 0\.1\d+ +0\.8\d+$", lines[lines.index(low) - 1])
    assert low.index("●") + 20 < high.index("●") and "●" not in other
    assert "Scores of other sizes have no bar." in flowing(result)
    assert row_of("metric", lines[lines.index("across examples") :]).split()[3:] == ["min", "max"]


def test_cluster_bootstrap_of_many_models_gives_every_verdict_and_a_few_details():
    table = systems(NAMES[:8], 60, speaker=np.arange(60) % 12)
    result = evalaudit.cluster_bootstrap(table, resamples=200)
    scores, intervals, costs = layout.grids(result)
    assert [row.tone for row in scores.rows[1:]] == [pair.verdict for pair in result.comparisons]
    effects = sorted(own.design_effect for own in [*result.models, *result.comparisons])
    assert sorted(row.cells[1] for row in costs.rows) == [f"{own:.2f}" for own in effects[-6:]]
    assert len(intervals.rows) == 18 and "9 more figures are only in the JSON" in costs.footnote


def test_a_long_name_with_spaces_wraps():
    assert max(map(len, lines_of(by_topic("short", "some words " * 20)))) <= 80


def test_a_gate_is_a_column_unless_it_judges_other_figures():
    absolute = lines_of(evalaudit.compare(B, A, gate="no-worse", margin="1%"))
    assert " fail " in row_of("logistic", absolute) and "gate" not in absolute
    relative = lines_of(evalaudit.compare(B, A, gate="no-worse", relative_margin="1%"))
    assert re.search(r"-2\.8% \(.*above -1%  fail", relative[relative.index("gate") + 2])


def test_among_thousands_what_is_worse_is_shown_and_the_rest_is_counted():
    many = with_candidates([f"m{k}" for k in range(2000)], ["m1500"], gate="no-regression")
    assert " fail " in row_of("m1500", lines_of(many))
    assert "1,881 more rows are only in the JSON" in flowing(many)
    grouped = with_groups([f"g{k}" for k in range(10_000)], ["g9000"])
    assert " worse " in row_of("g9000", lines_of(grouped))
    assert "9,881 more rows are only in the JSON" in flowing(grouped)


def test_a_gate_with_many_rules_gives_a_few_reasons():
    text = flowing(with_candidates([f"m{k}" for k in range(30)], gate="no-regression"))
    assert text.count(" is pass.") == 2 and "the reasons of 28 more rules" in text


def test_groups_sort_naturally():
    result = evalaudit.summarize(
        *(frame(correct=[1, 0] * 4, level=own * 4) for own in (["l10", "l3"], ["l2", "l10"])),
        by="level",
    )
    (grid,) = layout.grids(result)
    assert [row.path[1] for row in grid.rows if row.path[1:]] == ["l3", "l10", "l2", "l10"]
    ordered = ["-2", "-1", "0.25", "0.5", "2", "10", "fold 2", "fold 10"]
    assert sorted(set(ordered), key=group_order) == ordered


def warned(*messages):
    warnings = [caution("heavy-tail", message) for message in messages]
    ((_, text),) = layout.shown_warnings(replace(CALLS["folds"](), warnings=warnings))
    return text


def test_warnings_of_a_kind_come_together_with_each_remedy_once():
    assert warned("A is odd. So beware. Fix it.", "B is odd. So beware. Fix it.") == (
        "A is odd. B is odd. So beware. Fix it."
    )
    assert warned(*(f"M{k} is odd. Fix it." for k in range(9)), "Z is empty. Check it.") == (
        "M0 is odd. Fix it. Z is empty. Check it. (The JSON has 8 more warnings of this kind.)"
    )
    assert warned("Add examples.", "Add examples.") == "Add examples."


@pytest.mark.parametrize("length", [70, 95])
def test_a_very_long_name_prints_whole_on_a_line_of_its_own(length):
    name = "x" * length
    lines = lines_of(by_topic("short", name))
    assert "%" in lines[lines.index(name) + 1]
    assert max(len(line) for line in lines if name not in line) <= 80


def test_no_two_names_are_cut_to_look_the_same():
    rng = random.Random(0)
    for _ in range(200):
        names = {
            "".join(rng.choices("ab日…", [20, 1, 1, 1], k=rng.randint(8, 20))) for _ in range(12)
        }
        cuts = shortened(names, 12)
        assert len(set(cuts.values())) == len(names)
        for name, cut in cuts.items():
            if cut != name:
                assert cell_len(cut) <= 12 < cell_len(name)
    sizes = [f"llama-{size}b-instruct-turbo-preview" for size in (13, 70)]
    assert all(
        f"-{name[6]}" in cut and len(cut) == 12 for name, cut in shortened(sizes, 12).items()
    )


def test_columns_line_up_after_wide_characters_and_markup():
    lines = lines_of(by_topic("日本語", "[bold]"))
    assert row_of("日本語", lines).index("%") + 3 == row_of("[bold]", lines).index("%")


def test_a_verdict_and_its_bar_are_coloured_and_the_figures_are_not():
    page = report(evalaudit.compare(A, B), 120, True)
    verdict, bar = (page.plain[s.start : s.end] for s in page.spans if str(s.style) == "green")
    assert verdict == "better" and "●" in bar


def test_a_bar_that_is_clear_of_zero_never_touches_it():
    result = evalaudit.compare(*changes(2000, 30, 12))
    assert result.comparisons[0].verdict == "better"
    assert re.search("│ *├", row_of(result.comparisons[0].candidate, lines_of(result)))


def test_the_size_of_the_real_terminal_does_not_matter(monkeypatch):
    result = CALLS["compare"]()
    usual = report(result, 80, True).plain
    for name, value in {"COLUMNS": "20", "LINES": "2", "TERM": "dumb", "FORCE_COLOR": "1"}.items():
        monkeypatch.setenv(name, value)
    assert report(result, 80, True).plain == usual


def test_the_baselines_score_outranks_the_bars():
    result = evalaudit.compare(A, B, metric=["macro-f1", "mcc"])
    before = next(model for model in result.models if model.metric == "mcc")
    for width in (60, 80):
        assert f"{before.estimate:.4f}" in flowing(result, width)
    assert "●" in row_of("mcc", lines_of(result)) and "JSON" not in flowing(result)


def one_topic_worse(**options):
    """Twenty of the 50 refunds break, and 80 of the other 150 examples are fixed."""
    topic = ["refunds"] * 50 + ["billing"] * 75 + ["storage"] * 75
    old = frame(correct=[1] * 50 + ([0] * 40 + [1] * 35) * 2, topic=topic)
    new = frame(correct=[0] * 20 + [1] * 180, topic=topic)
    return evalaudit.compare({"old": old, "new": new}, by="topic", **options)


@pytest.mark.parametrize("gate", ["no-regression", "better"])
def test_every_group_has_its_outcome_under_a_gate(gate):
    result = one_topic_worse(gate=gate)
    (grid,) = layout.grids(result)
    assert {row.cells[0]: row.cells[grid.header.index("gate")] for row in grid.rows} == {
        "(all)": "pass",
        "billing": "pass",
        "refunds": "fail",
        "storage": "pass",
    }
    assert ("only if it is shown to be worse" in grid.footnote) == (gate == "better")


def test_a_gate_on_scores_says_that_it_leaves_groups_alone():
    (grid,) = layout.grids(evalaudit.summarize(A, by="label", gate_at="90%"))
    assert [row.cells[-1] for row in grid.rows] == ["pass", *[""] * 10]
    assert grid.footnote == "The gate judges only the overall scores."


def test_fixed_and_broken_stay_in_view_beside_groups():
    text = flowing(one_topic_worse(gate="no-regression"))
    assert "Overall, fixed = 80, broken = 20. A wider terminal also shows p. " in text


@pytest.mark.parametrize("is_corrected", [True, False])
def test_counts_beside_a_corrected_result_are_said_to_be_the_judges(is_corrected):
    human = [1, 0] * 20 + [None] * 160 if is_corrected else None
    old, new = changes(200, 30, 10, **({"human": human} if human else {}))
    result = evalaudit.compare(old, new, **({"human": "human"} if human else {}))
    assert (result.comparisons[0].fixed, result.comparisons[0].broken) == (30, 10)
    assert ("Fixed and broken are by the judge's grades" in flowing(result)) == is_corrected
    assert ("broken examples, by the judge's grades" in as_markdown(result)) == is_corrected


def test_a_ranking_by_group_is_one_table_where_it_fits():
    topics = [f"a-long-topic-{k % 12:02}" for k in range(600)]
    result = evalaudit.rank(systems(NAMES[:5], 600, topic=topics), by="topic")
    best = result.models[0].name
    scores = [m.estimate for group in result.groups for m in group.models if m.name == best]
    assert row_of(best, lines_of(result, 170)).split()[-12:] == [f"{own:.1%}" for own in scores]
    _, second = (line for line in lines_of(result) if line.startswith(f"{best}  "))
    assert second.split()[1:] == [f"{100 * own:.0f}" for own in scores]
    assert "by topic, in percent" in flowing(result) and "[l] a-long-topic-11." in flowing(result)


def test_a_very_small_p_is_written_one_way():
    result = evalaudit.compare(A, B)
    assert all(
        set(re.findall(r"< ?0\.0001", flowing(result, w))) == {"< 0.0001"} for w in (80, 160)
    )
