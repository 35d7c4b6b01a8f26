"""Imports point one way, and optional libraries load only when they are used."""

import ast
import inspect
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import rsvd_compat

ROOT = Path(rsvd_compat.__file__).parent
LAYERS = {"_numerics": 0, "_model": 1, "_plots": 2, "_functions": 3, "datasets": 3}
TOP = 4


def modules():
    for path in sorted(ROOT.rglob("*.py")):
        parts = path.relative_to(ROOT).with_suffix("").parts
        if parts != ("__init__",):
            yield ".".join(parts).removesuffix(".__init__"), path


def imports(path):
    package = ".".join(path.relative_to(ROOT.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            names = [base] if node.module else [f"{base}.{alias.name}" for alias in node.names]
            yield from (name.partition(".")[2] for name in names if name.startswith("rsvd_compat."))


GRAPH = {name: set(imports(path)) for name, path in modules()}


def layer(module):
    return LAYERS.get(module.partition(".")[0], TOP)


def test_imports_point_down_the_layers():
    assert "_plots.scree" in GRAPH["_functions.helpers.fits"]
    assert [
        (name, used) for name in GRAPH for used in GRAPH[name] if layer(used) > layer(name)
    ] == []


def test_no_import_cycles():
    assert set(TopologicalSorter(GRAPH).static_order()) >= set(GRAPH)


def test_every_public_name_loads_and_is_documented():
    for name in set(rsvd_compat.__all__) - {"NA"}:
        assert getattr(rsvd_compat, name).__doc__, name
    with pytest.raises(AttributeError):
        _ = rsvd_compat.nothing_of_the_kind


def test_type_checkers_see_every_public_name():
    tree = ast.parse((ROOT / "__init__.py").read_text())
    declared = {
        alias.asname
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    assert declared >= set(rsvd_compat.__all__)


def test_optional_libraries_stay_unloaded():
    code = "from rsvd_compat import *; import sys; print(prcomp([[1, 2], [3, 5]]), *sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    optional = {
        "pandas",
        "polars",
        "pyarrow",
        "matplotlib",
        "rdata",
        "rpy2",
        "dask",
        "tqdm",
        "sklearn",
    }
    assert "scipy.linalg" in loaded.stdout.split()
    assert not optional & set(loaded.stdout.split())


def test_every_type_that_users_get_back_can_be_imported():
    own_classes, annotations = set(), []
    for _, path in modules():
        tree = ast.parse(path.read_text(encoding="utf-8"))
        own_classes |= {node.name for node in tree.body if isinstance(node, ast.ClassDef)}
    public = {
        name: getattr(package, name)
        for package in (rsvd_compat, rsvd_compat.testing)
        for name in package.__all__
    }
    for value in public.values():
        members = [value]
        if isinstance(value, type):
            annotations += [v for k, v in inspect.get_annotations(value).items() if k[0] != "_"]
            members = [getattr(v, "fget", v) for k, v in vars(value).items() if k[0] != "_"]
        annotations += [
            inspect.signature(f).return_annotation for f in members if inspect.isfunction(f)
        ]
    returned = set(re.findall(r"\w+", str(annotations))) & own_classes
    assert {"Prcomp", "Loadings", "Labels"} <= returned <= set(public)
