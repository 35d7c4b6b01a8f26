"""Every example in the docs and the docstrings runs."""

import doctest
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import rsvd_compat
from rsvd_compat.sklearn import PrcompTransformer

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MODULES = [module.name for module in pkgutil.walk_packages(rsvd_compat.__path__, "rsvd_compat.")]
FENCE = re.compile(r"^```(python|pycon)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


def check(example):
    report = []
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    assert not runner.run(example, out=report.append, clear_globs=False).failed, "".join(report)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if FENCE.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_page(page):
    names = {}
    for language, code in FENCE.findall(page.read_text("utf-8")):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
        else:
            code = re.sub(r"\n\n(?=[^>])", "\n<BLANKLINE>\n", code)  # Pages show R's text as it is.
            example = doctest.DocTestParser().get_doctest(code, names, page.name, page.name, 0)
            check(example)
            names.update(example.globs)


DOCSTRINGS = [
    example
    for name in MODULES
    for example in doctest.DocTestFinder().find(importlib.import_module(name))
    if example.examples
]


@pytest.mark.parametrize("example", DOCSTRINGS, ids=lambda example: example.name)
def test_docstring(example):
    check(example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-").lower() for h in headings]


def test_the_reference_has_every_public_name_and_argument():
    text = "".join(
        (ROOT / "docs" / page).read_text("utf-8") for page in ("reference.md", "plots.md")
    )
    code = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))
    wanted = set(inspect.signature(PrcompTransformer).parameters)
    for module in (rsvd_compat, rsvd_compat.testing):
        wanted.update(module.__all__)
        for function in filter(inspect.isfunction, (getattr(module, n) for n in module.__all__)):
            parameters = inspect.signature(function).parameters.values()
            wanted.update(p.name for p in parameters if not str(p).startswith("*"))
    assert wanted - code == set()
