import io
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib import pyplot
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import evalaudit
from evalaudit import InputError
from evalaudit.render import plots
from tests.helpers import changes
from tests.render.test_outputs import CALLS, HOSTILE, hostile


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


@pytest.mark.filterwarnings("error:Glyph")
def test_a_name_that_the_font_lacks_is_saved_without_a_warning():
    figure = evalaudit.compare(*changes(8, 2, 3, topic=["日本語", "b"] * 4), by="topic").plot()
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
