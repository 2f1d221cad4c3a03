"""Surveys of the frameworks' samplers: `python -m randassay survey torch`.

Each framework is one table, in the module of its name. The matrix, the false-alarm budget, accepted
failures, hangs and crashes are the library's.
"""

import importlib
import importlib.util
import sys

from .. import _core

FRAMEWORKS = ("torch", "jax", "numpy", "cupy")

# A first call may compile its kernel.
_COMPILING_SECONDS = 50


def framework_in(pattern: str) -> str | None:
    """The framework that a pattern's first word names."""
    first = (pattern.split() or [""])[0]
    return first if first in FRAMEWORKS else None


def plan(pattern: str, options: _core.Options) -> _core.Survey | None:
    """The cells that match, or None if the pattern is not about a framework."""
    name = framework_in(pattern)
    if name is None:
        return None
    if importlib.util.find_spec(name) is None:
        raise _core.ArgumentError(f"{name} is not installed for {sys.executable}")
    from .table import cells_of, load

    framework = load(name)
    places = [
        place
        for place in framework.places()
        if options.device() in ("auto", "gpu" if place.on_gpu else "cpu")
    ]
    if not places:
        raise _core.ArgumentError(f"{name} has no such device here")
    library = f"{name} {importlib.import_module(name).__version__}"
    cells = [
        _core.SurveyCell(
            row=cell.row,
            column=cell.column,
            name=cell.name,
            repeat=cell.repeat_command(options),
            library=library,
            extra_seconds=_COMPILING_SECONDS,
            length=cell.length,
        )
        for cell in cells_of(framework, places)
        if _core.matches_pattern(pattern, cell.name)
    ]
    if not cells:
        example = next(cells_of(framework, places)).name
        raise _core.ArgumentError(f"no cell matches '{pattern}'; a cell's name is like '{example}'")
    survey = _core.Survey(pattern, cells, [sys.executable, "-m", __name__, name])
    survey.notes = [f"the library is {library}. A blank is a type that its sampler does not have"]
    return survey
