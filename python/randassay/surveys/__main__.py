"""A survey's worker process, for the framework that its argument names."""

import sys
import warnings
from functools import cache

from .. import _core
from .table import Cell, cells_of, load


@cache
def _cells() -> dict[str, Cell]:
    framework = load(sys.argv[1])
    return {cell.name: cell for cell in cells_of(framework, framework.places())}


def _prepare(request: _core.CellRequest) -> None:
    """Imports the framework and starts its GPU, which is not the cell's time."""
    cell = _cells()[request.name]
    exec(cell.framework.warm_up, cell.set_up(request.seed, with_sampler=False))  # noqa: S102


def _audit(request: _core.CellRequest) -> _core.Report | None:
    cell = _cells()[request.name]
    try:
        return cell.audit(request)._native
    except Exception as error:
        if cell.framework.lacks(error):
            return None
        raise


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    _core.serve_survey(_audit, _prepare)
