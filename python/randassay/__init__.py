"""Tests the quality of random numbers, on the CPU or the GPU where they lie.

    import randassay as ra

    ra.assert_follows(torch.randn(2**24, device="cuda"), ra.Normal(0, 1))

    report = ra.audit(lambda n: rng.poisson(5, n), scipy.stats.poisson(5), n=2**28)
    print(report.passed, report.diagnosis)

A sound source fails less than once in a billion runs. Importing this imports no framework.
"""

from . import _core, _families
from ._assertions import assert_follows, assert_same_distribution
from ._audit import Auditor, audit
from ._bits import bits, streams
from ._classical import (
    ChiSquareResult,
    KsResult,
    TestResult,
    anderson_darling_test,
    chi_square_homogeneity_test,
    chi_square_test,
    cramer_von_mises_test,
    edf_band_gate,
    ks_gate,
    ks_test,
    mean_test,
    moments_gate,
    normal_mean_test,
    normal_variance_test,
    variance_test,
)
from ._compare import compare, compare_exactly
from ._core import ArgumentError, DeviceError, InputError
from ._families import *
from ._laws import Distribution, FromCdf, FromPdf, FromPmf, distribution
from ._report import Cell, Check, Diagnosis, Effect, Estimate, Place, PowerClaim, Report
from ._values import backend

__version__: str = _core.version

__all__ = [
    "ArgumentError",
    "Auditor",
    "Cell",
    "Check",
    "ChiSquareResult",
    "DeviceError",
    "Diagnosis",
    "Distribution",
    "Effect",
    "Estimate",
    "FromCdf",
    "FromPdf",
    "FromPmf",
    "InputError",
    "KsResult",
    "Place",
    "PowerClaim",
    "Report",
    "TestResult",
    "anderson_darling_test",
    "assert_follows",
    "assert_same_distribution",
    "audit",
    "backend",
    "bits",
    "chi_square_homogeneity_test",
    "chi_square_test",
    "compare",
    "compare_exactly",
    "cramer_von_mises_test",
    "distribution",
    "edf_band_gate",
    "ks_gate",
    "ks_test",
    "mean_test",
    "moments_gate",
    "normal_mean_test",
    "normal_variance_test",
    "streams",
    "variance_test",
]
__all__ += _families.__all__
