"""Do two samples have one distribution, or the same values?"""

import os
from typing import Any

from . import _core, _values
from ._laws import distribution
from ._report import Report


def compare(a: Any, b: Any, **options: Any) -> Report:
    """Judges whether two samples of independent draws have one distribution.

    Each is an array, a tensor, a list or a file. Two generators, by name, take `law=` for what they
    are to draw, and `n=`, `seed=`, `seed_b=` and so on. The options are `alpha`, `tolerance`,
    `device`, `threads` and `progress`, as in `audit`.
    """
    return _compare(_core.compare, _core.compare_named, a, b, options)


def compare_exactly(a: Any, b: Any, **options: Any) -> Report:
    """Finds the first index at which two samples differ. Both zeros are equal, as are all NaNs."""
    return _compare(_core.compare_exactly, _core.compare_exactly_named, a, b, options)


def _compare(of_values: Any, of_names: Any, a: Any, b: Any, options: dict[str, Any]) -> Report:
    if _values.is_name(a) and _values.is_name(b):
        law = options.pop("law", None)
        native = None if law is None else distribution(law)._native
        return Report(of_names(os.fsencode(a), os.fsencode(b), native, options))
    notes: list[str] = []
    return Report(of_values(_values.read(a, notes), _values.read(b, notes), options), notes)
