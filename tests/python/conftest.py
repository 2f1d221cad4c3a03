"""Every source of random numbers here has a fixed seed, and every audit an alpha of 1e-9."""

import os
import subprocess
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest

Python = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture
def rng() -> Any:
    return np.random.default_rng(1)


@pytest.fixture
def python() -> Python:
    """Runs another interpreter, which finds the same randassay from any folder."""
    import randassay

    folder = os.path.dirname(os.path.dirname(os.path.abspath(randassay.__file__)))

    def run(*arguments: object, **more: Any) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            env={**os.environ, "PYTHONPATH": folder},
            capture_output=True,
            text=True,
            timeout=600,
            check=False,
            **more,
        )

    return run
