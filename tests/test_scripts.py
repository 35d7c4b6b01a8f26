"""Whole R scripts against their Python ports."""

import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

SCRIPTS = Path(__file__).parents[1] / "r_reference" / "scripts"
FIGURES = {"iris_sepals": 1, "arrests_biplot": 2}

pytestmark = pytest.mark.parametrize("script", sorted(SCRIPTS.glob("*.R")), ids=lambda p: p.stem)


def lines(text):
    """R's `cat` leaves a space at the end of a line, where Python's `print` does not."""
    return [line.rstrip() for line in text.splitlines()]


@pytest.fixture
def offscreen():
    plt.switch_backend("agg")
    plt.close("all")
    yield
    plt.close("all")


@pytest.mark.usefixtures("offscreen")
def test_the_port_prints_what_r_prints(r, script, capsys, monkeypatch):
    expected = r.printed(script.read_text() + "graphics.off()\n")
    monkeypatch.chdir(SCRIPTS)
    runpy.run_path(script.with_suffix(".py").name)
    assert lines(capsys.readouterr().out) == lines(expected)
    assert len(plt.get_fignums()) == FIGURES.get(script.stem, 0)


def test_the_port_is_line_for_line(script):
    def outline(path):
        text = path.read_text()
        return [line if line[:1] in "#" else "code" for line in lines(text[text.index("# ") :])]

    assert outline(script.with_suffix(".py")) == outline(script)
