import ast
from pathlib import Path

import pytest_pageai

PACKAGE = Path(pytest_pageai.__file__).parent
# Whatever is not named here is the edge, which may import anything.
LAYERS = {"errors": 0, "settings": 1, "text": 1, "recordings": 2, "browser": 3, "tools": 4, "planners": 4, "flows": 5}
EDGE = 6


def imports():
    """The part of the package, the file and the module for each import that runs."""
    for file in PACKAGE.rglob("*.py"):
        parts = file.relative_to(PACKAGE).with_suffix("").parts
        waiting = [ast.parse(file.read_text(encoding="utf-8"))]
        for node in waiting:
            if isinstance(node, ast.Import):
                yield from ((parts[0], file.name, [alias.name.partition(".")[0]]) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = ["pytest_pageai", *parts[: -node.level]] if node.level else []
                yield parts[0], file.name, base + (node.module or node.names[0].name).split(".")
            elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
                waiting += ast.iter_child_nodes(node)


def test_imports_point_one_way():
    own = [(part, file, module[1]) for part, file, module in imports() if module[0] == "pytest_pageai"]
    assert len(own) > 100
    assert [each for each in own if LAYERS.get(each[2], EDGE) > LAYERS.get(each[0], EDGE)] == []


def test_only_the_edge_knows_pytest_and_only_planners_know_openai():
    assert {part for part, _, module in imports() if module[0] == "pytest"}.isdisjoint(LAYERS)
    assert {part for part, _, module in imports() if module[0] == "openai"} == {"planners"}
    assert [file for _, file, module in imports() if module[0] == "_pytest" or "_impl" in module] == []
