#!/usr/bin/python3
"""Writes the API references from the public headers' comments and the package's docstrings.

Usage: docs/make_reference.py BUILD [--check], where BUILD is a finished build that has the Python
package. --check writes nothing, and fails if a page is out of date.
"""

import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from pathlib import Path

DOCS = Path(__file__).resolve().parent
INCLUDE = DOCS.parent / "include"
NOTICE = "`make_reference.py` writes this page from {}; make changes there.\n"


def without_bodies(code: str) -> str:
    """Leaves a header's declarations: no private parts, details or bodies of functions."""
    code = re.sub(
        r"^namespace (detail|commands) \{\n.*?^\}[^\n]*\n", "", code, flags=re.MULTILINE | re.DOTALL
    )
    code = re.sub(r"^ private:\n.*?^\};", "};", code, flags=re.MULTILINE | re.DOTALL)
    code = re.sub(
        r"^(#.*(\\\n.*)*|(inline )?namespace .*\{|\}  // namespace.*)\n",
        "",
        code,
        flags=re.MULTILINE,
    )
    code = re.sub(r" *// (clang-format|NOLINT).*", "", code)
    body = re.compile(r"\)((?: const&?| noexcept| override)*)(?:\s+: [^{;]*?)? \{")
    kept = []
    while found := body.search(code):
        end, depth = found.end(), 1
        while depth:
            depth += {"{": 1, "}": -1}.get(code[end], 0)
            end += 1
        kept.append(f"{code[: found.start()]}){found[1]};")
        code = code[end:]
    return re.sub(r"\n{3,}", "\n\n", "".join(kept) + code).replace("\n\n};", "\n};").strip()


def cpp_reference() -> Iterator[str]:
    yield "# C++ reference\n"
    yield NOTICE.format("the public headers")
    yield "All is in the namespace `randassay`. [The library](library.md) is the introduction.\n"
    for header in sorted(INCLUDE.glob("randassay/**/*.hpp")):
        if "detail" in header.parts:
            continue
        head, _, code = header.read_text().partition("#pragma once\n")
        yield f"## `<{header.relative_to(INCLUDE)}>`\n"
        yield re.sub(r"^// ?", "", head, flags=re.MULTILINE)
        if declarations := without_bodies(code):
            yield f"```cpp\n{declarations}\n```\n"


def python_entry(name: str, member: object, level: int) -> Iterator[str]:
    yield f"{'#' * level} `{name}`\n"
    if inspect.isfunction(member) or inspect.isclass(member) and not issubclass(member, Exception):
        parameters = [
            each.replace(annotation=each.empty)
            for each in inspect.signature(member).parameters.values()
            if each.name != "self"
        ]
        yield f"```python\n{name}{inspect.Signature(parameters)}\n```\n"
    yield f"{inspect.getdoc(member) or ''}\n"
    if inspect.isclass(member):
        for key, method in vars(member).items():
            if not key.startswith("_") and (
                inspect.isfunction(method) or isinstance(method, property)
            ):
                yield from python_entry(f"{name}.{key}", method, level + 1)


def python_reference() -> Iterator[str]:
    package = importlib.import_module("randassay")
    yield "# Python reference\n"
    yield NOTICE.format("the package's docstrings")
    yield "[Python](python.md) is the introduction.\n"
    for name in sorted(package.__all__, key=lambda each: (each[0].isupper(), each)):
        if callable(member := getattr(package, name)):
            yield from python_entry(name, member, 2)


def main() -> None:
    sys.path.insert(0, str(Path(sys.argv[1]) / "python"))
    for language, lines in [("cpp", cpp_reference()), ("python", python_reference())]:
        page, text = DOCS / f"reference-{language}.md", "\n".join(lines)
        if "--check" not in sys.argv:
            page.write_text(text)
        elif page.read_text() != text:
            sys.exit(f"{page.name} is out of date: run docs/make_reference.py")


if __name__ == "__main__":
    main()
