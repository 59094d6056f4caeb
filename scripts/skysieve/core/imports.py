"""Follow a module's imports without running it."""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """At any depth. Expressions cannot hold an import, and are most of a file."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, field, ()):
            yield child
            yield from _statements(child)


@cache
def imported_by(file: Path, root: Path) -> set[str]:
    """Whole dotted names, of modules or of what is taken from them. Relative ones start at `root`."""
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError:
        return set()  # importing it will say where
    found = set()
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            package = file.relative_to(root).parts[: -node.level] if node.level else ()
            found |= {".".join(filter(None, [*package, node.module, alias.name])) for alias in node.names}
    return found


@cache
def files_of(name: str, root: Path) -> set[Path]:
    """The files under `root` that run when a dotted name is imported: its module's, and its packages'."""
    parts = name.split(".")
    stems = [root.joinpath(*parts[:depth]) for depth in range(1, len(parts) + 1)]
    return {file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py")) if file.is_file()}


def with_imports(files: Iterable[Path], root: Path, package: str = "") -> set[Path]:
    """The files, and all under `root` that they import, directly or not. `package` narrows that to one."""
    seen, waiting = set[Path](), set(files)
    while waiting:
        seen |= waiting
        names = {name for file in waiting for name in imported_by(file, root) if package in ("", name.split(".")[0])}
        waiting = {file for name in names for file in files_of(name, root)} - seen
    return seen
