import io
import sys
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from matplotlib import font_manager, pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import evalaudit
from evalaudit import InputError
from evalaudit.render import plot_layout, plots
from tests.helpers import changes, frame
from tests.render.test_outputs import CALLS, HOSTILE, A, B, hostile

DASH = "\N{EN DASH}"


@pytest.mark.parametrize(("name", "panels"), [("folds", 2), ("power", 1), ("trials", 2)])
def test_a_plot_is_a_figure_that_a_notebook_shows_once(name, panels):
    result = CALLS[name]()
    figure = result.plot()
    assert isinstance(figure, Figure) and len(figure.axes) == panels
    # A notebook would show a figure of pyplot's a second time, at the end of the cell.
    assert pyplot.get_fignums() == []
    assert figure._repr_png_() == plots.as_image(result, "png")


def test_text_stays_text_when_a_plot_is_saved_later():
    before, image = dict(matplotlib.rcParams.copy()), io.StringIO()
    hostile().plot().savefig(image, format="svg")
    assert {HOSTILE[0], HOSTILE[4]} <= set(ElementTree.fromstring(image.getvalue()).itertext())
    assert dict(matplotlib.rcParams.copy()) == before


def test_text_stays_text_when_its_labels_are_made_again():
    topics = [r"$\nonsense$", "b"] * 4
    figure = evalaudit.compare(*changes(8, 2, 3, topic=topics), by="topic").plot()
    figure.axes[-1].yaxis.reset_ticks()
    FigureCanvasAgg(figure).draw()
    assert not any(label.get_parse_math() for label in figure.axes[-1].get_yticklabels())


def test_plot_without_matplotlib_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(InputError, match=r'^plot\(\) needs .*pip install "\.\[plot\]"'):
        CALLS["folds"]().plot()


def test_a_refused_plot_names_no_flag_in_python(monkeypatch):
    with pytest.raises(InputError, match=r"no scores to plot\. Print it"):
        CALLS["p-values"]().plot()
    monkeypatch.setattr(plots, "MOST_PLOTTED", 2)
    with pytest.raises(InputError, match=r"limit of 2 rows.*where="):
        CALLS["folds"]().plot()
    with pytest.raises(InputError, match="--where"):
        plots.as_image(CALLS["folds"](), "svg")


def test_the_same_result_gives_the_same_file():
    result = CALLS["folds"]()
    assert plots.as_image(result, "svg") == plots.as_image(result, "svg")


def texts(axes):
    return [text.get_text() for text in axes.texts]


def key(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def drawn(axes):
    """Each row's low end, estimate and high end."""
    points = [line for line in axes.lines if line.get_linestyle() == "None"]
    estimates = {row: at for line in points for at, row in line.get_xydata()}
    bars = axes.collections[0].get_segments()
    return [(low, estimates[row], high) for (low, row), (high, _) in bars]


def test_a_plot_shows_values_n_and_a_key():
    result = evalaudit.compare("old=80/100", "new=190/200", gate="no-worse", margin="1%")
    scores, difference = (figure := result.plot()).axes
    # Wilson's intervals, as statsmodels gives them.
    assert texts(scores) == [
        *["percent (95% CI)", f"80.0 (71.1{DASH}86.7)", f"95.0 (91.0{DASH}97.3)"],
        *["n", "100", "200"],
    ]
    expected = [(71.12, 80, 86.66), (91.04, 95, 97.26)]
    assert np.allclose(drawn(scores), expected, atol=0.01)
    pair = result.comparisons[0]
    assert np.allclose(drawn(difference), [(pair.low * 100, 15, pair.high * 100)])
    assert texts(difference)[1].startswith("+15.0 (+") and "p" in texts(difference)
    assert texts(difference)[0] == "points (95% CI)"
    assert key(figure) == ["score", "better", "margin"]


def test_each_metric_shows_its_own_gate():
    result = evalaudit.summarize(A, metric=["accuracy", "mcc"], gate_at=["accuracy=90%", "mcc=0.8"])
    gates = [
        [line.get_xdata()[0] for line in axes.lines if line.get_label() == "gate"]
        for axes in result.plot().axes
    ]
    assert gates == [[pytest.approx(90)], [0.8]]


def test_an_end_without_a_bound_is_an_arrow():
    result = evalaudit.summarize(frame(latency=range(1, 41)), metric="p95")
    assert result.models[0].high is None and result.models[0].low is not None
    (axes,) = result.plot().axes
    assert [own.xy for own in axes.texts if getattr(own, "arrow_patch", None)] == [(1, 0)]
    assert any(text.endswith("\N{INFINITY})") for text in texts(axes))


def test_panels_of_one_metric_share_an_axis_that_holds_them_all():
    figure = evalaudit.compare(A, B, by="label", metric="accuracy").plot()
    scores = [axes for axes in figure.axes if "against" not in axes.get_title("left")]
    differences = [axes for axes in figure.axes if axes not in scores]
    assert len(scores) == 3 and len(differences) == 2
    for panels in (scores, differences):
        ((left, right),) = {axes.get_xlim() for axes in panels}
        ends = [end for axes in panels for row in drawn(axes) for end in row]
        assert left < min(ends) and max(ends) < right < left + 1.2 * np.ptp(ends)


@pytest.mark.parametrize(
    ("metrics", "titles"),
    [(["mean"], ["latency"]), (["mean", "median"], ["mean latency", "median latency"])],
)
def test_a_title_is_the_columns_name(metrics, titles):
    figure = evalaudit.summarize(frame(latency=range(30)), metric=metrics).plot()
    assert [axes.get_title("left") for axes in figure.axes] == [
        f"{title} (lower is better)" for title in titles
    ]


@pytest.mark.parametrize(
    "groups", [["fold 1", "fold 2", "fold 10"], ["-2", "-1", "0.25", "0.5", "10", "other"]]
)
def test_groups_sort_naturally(groups):
    table = frame(correct=[1, 0] * 6, part=groups[::-1] * (12 // len(groups)))
    labels = evalaudit.summarize(table, by="part").plot().axes[1].get_yticklabels()
    assert [label.get_text() for label in labels] == groups


def test_a_ranking_plots_its_groups_or_says_that_they_do_not_fit(monkeypatch):
    result = evalaudit.rank(A, B, by="label")
    assert "by label: svm" in " ".join(axes.get_title("left") for axes in result.plot().axes)
    monkeypatch.setattr(plot_layout, "MOST_PLOTTED", 10)
    scores, _ = result.plot().axes
    assert scores.get_title("left") == "accuracy; too many groups to plot"


def many_models(command):
    scores = np.random.default_rng(0).integers(0, 2, (24, 40))
    names = [f"an-organisation/{'a-long-name-' * (place % 8)}{place}" for place in range(24)]
    names.reverse()
    return command({name: frame(correct=own) for name, own in zip(names, scores, strict=True)})


CROWDED = {
    "24 compared": lambda: many_models(evalaudit.compare),
    "24 ranked": lambda: many_models(evalaudit.rank),
    **{name: CALLS[name] for name in ("summarize", "clusters", "sweep", "power")},
}


@pytest.mark.parametrize("name", CROWDED)
def test_no_text_overlaps_or_leaves_the_figure(name):
    figure = CROWDED[name]().plot()
    FigureCanvasAgg(figure).draw()
    shown = list(figure.legends[0].get_texts())
    for axes in figure.axes:
        shown += [axes._left_title, axes.xaxis.label, *axes.texts]
        shown += axes.get_yticklabels() if axes.texts else []
    boxes = [(own.get_text(), own.get_window_extent()) for own in shown if own.get_text()]
    assert [(a, b) for (a, one), (b, other) in combinations(boxes, 2) if one.overlaps(other)] == []
    assert all(figure.bbox.contains(*corner) for _, box in boxes for corner in box.corners())
    assert min(axes.bbox.width for axes in figure.axes) > 3 * figure.dpi


def test_a_pdf_is_the_same_from_every_process_and_embeds_truetype(write, cli):
    for seed in "12":
        changed = {"PYTHONHASHSEED": seed, "SOURCE_DATE_EPOCH": seed * 9}
        done = cli("compare", A, B, "--output", f"{seed}.pdf", env=changed)
        assert (done.returncode, done.stderr) == (0, "")
    content = Path("1.pdf").read_bytes()
    assert content.startswith(b"%PDF") and content == Path("2.pdf").read_bytes()
    assert b"/FontFile2" in content and b"/Type3" not in content


# A letter of Linear B, and one of Ugaritic.
IN_A_FONT, IN_NO_FONT = "\U00010000", "\U00010380"


@pytest.fixture
def one_installed_font(tmp_path, monkeypatch):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((500, 700))
    pen.lineTo((900, 0))
    pen.closePath()
    glyphs = dict.fromkeys([".notdef", "letter"], pen.glyph())
    builder = FontBuilder(1000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(IN_A_FONT): "letter"})
    builder.setupGlyf(glyphs)
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": "Ancient", "styleName": "Regular", "psName": "Ancient"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(tmp_path / "ancient.ttf")
    (tmp_path / "broken.ttf").write_text("not a font")
    paths = [str(path) for path in tmp_path.glob("*.ttf")]
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    monkeypatch.setattr(font_manager.fontManager, "ttflist", [*font_manager.fontManager.ttflist])


def test_a_name_is_drawn_in_a_font_that_has_it_or_else_spelled_out(one_installed_font, caplog):
    result = evalaudit.compare({IN_A_FONT: A, f"a{IN_NO_FONT}": B})
    labels = result.plot().axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == [IN_A_FONT, "a[U+10380]"]
    assert b"+Ancient" in plots.as_pdf(result)
    assert f"a{IN_NO_FONT}" in plots.as_svg(result).decode()
    assert caplog.records == []


@pytest.mark.filterwarnings("error:Glyph")
def test_a_name_that_the_font_lacks_is_saved_without_a_warning():
    figure = evalaudit.compare(*changes(8, 2, 3, topic=["日本語", "b"] * 4), by="topic").plot()
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
