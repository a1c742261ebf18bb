import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PACKAGES = {"agent_core", "bots"}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module.partition(".")[0]


def test_every_library_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    requirements = project["dependencies"] + project["optional-dependencies"]["embeddings"]
    declared = {canonicalize_name(Requirement(requirement).name) for requirement in requirements}
    modules = {name for package in PACKAGES for path in (ROOT / package).rglob("*.py") for name in imported_by(path)}
    providers = packages_distributions()

    libraries = modules - PACKAGES - sys.stdlib_module_names
    undeclared = {
        name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))
    }

    assert undeclared == set()
