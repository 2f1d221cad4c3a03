"""Times audits of vectors beside NumPyro's and Pyro's gof, on one core.

    cmake --build build --target bench_varying && python3 benchmarks/vectors.py build [CASE...]

It needs NumPy, SciPy, and NumPyro or Pyro; the faster of those that are installed is shown. Their
time is that of the densities, which gof must be given, and of auto_goodness_of_fit. That refuses
fewer than 1,000 draws for each dimension, and has nothing for discrete vectors or matrices.
"""

import argparse
import importlib
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy import special, stats


@dataclass
class Case:
    law: str  # With a {} for each array.
    arrays: list[Any]
    draw: Callable[[int], Any]
    density: Callable[[Any], Any] | None = None
    dimension: int = 0  # That of the set which the draws fill.


def cases(rng: np.random.Generator) -> dict[str, Case]:
    found = {}
    for d in (3, 9, 64):
        mean = rng.normal(size=d)
        matrix = 0.5 ** np.abs(np.subtract.outer(np.arange(d), np.arange(d)))
        normal = stats.multivariate_normal(mean, matrix, seed=rng)
        found[f"normal-{d}"] = Case(
            "multivariate_normal({},{})", [mean, matrix], normal.rvs, normal.pdf, d
        )
        student = stats.multivariate_t(mean, matrix, 5, seed=rng)
        found[f"t-{d}"] = Case(
            "multivariate_t(5,{},{})", [mean, matrix], student.rvs, student.pdf, d
        )
        a = rng.uniform(1, 5, d)
        found[f"dirichlet-{d}"] = Case(
            "dirichlet({})",
            [a],
            stats.dirichlet(a, seed=rng).rvs,
            lambda x, a=a: stats.dirichlet.pdf(x.T, a) / np.sqrt(len(a)),  # type: ignore[misc]
            d - 1,
        )
        area = 2 * np.pi ** (d / 2) / special.gamma(d / 2)
        found[f"sphere-{d}"] = Case(
            f"sphere({d})",
            [],
            stats.uniform_direction(d, seed=rng).rvs,
            lambda x, area=area: np.full(len(x), 1 / area),  # type: ignore[misc]
            d - 1,
        )
    p = rng.dirichlet(np.ones(9))
    found["multinomial-9"] = Case("multinomial(100,{})", [p], lambda n: rng.multinomial(100, p, n))
    found["orthogonal-3"] = Case("orthogonal(3)", [], stats.ortho_group(3, seed=rng).rvs)
    found["subset-9"] = Case("subset(30,9)", [], lambda n: rng.random((n, 30)).argsort()[:, :9])
    w = rng.random(30)
    found["without_replacement-9"] = Case(
        "without_replacement({},9)",
        [w],
        lambda n: (rng.exponential(size=(n, 30)) / w).argsort()[:, :9],
    )
    return found


def installed_peers() -> list[Callable[[Any, Any, int], Any]]:
    peers: list[Callable[[Any, Any, int], Any]] = []
    if find_spec("numpyro"):
        on_jax = importlib.import_module("numpyro.distributions.gof")
        peers.append(lambda x, p, dim: on_jax.auto_goodness_of_fit(x, p, dim=dim))
    if find_spec("pyro"):
        torch = importlib.import_module("torch")
        torch.set_num_threads(1)
        on_torch = importlib.import_module("pyro.distributions.testing.gof")
        peers.append(
            lambda x, p, dim: on_torch.auto_goodness_of_fit(
                torch.as_tensor(x), torch.as_tensor(p), dim=dim
            )
        )
    return peers


def time_peers(case: Case, values: Any) -> float | None:
    if case.density is None or len(values) <= 1000 * case.dimension:
        return None
    seconds = []
    for peer in installed_peers() * (3 if len(values) <= 10**4 else 1):
        start = time.process_time()
        peer(values, case.density(values), case.dimension)
        seconds.append(time.process_time() - start)
    return min(seconds, default=None)


def time_ours(program: Path, case: Case, values: Any) -> float:
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{i}.npy" for i in range(1 + len(case.arrays))]
        for path, array in zip(paths, [values, *case.arrays], strict=True):
            np.save(path, np.ascontiguousarray(array))
        law = case.law.format(*("@" + path for path in paths[1:]))
        return float(subprocess.check_output([program, "cpu", paths[0], law]))


def main() -> None:
    all_cases = cases(np.random.default_rng())
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("cases", nargs="*", default=list(all_cases))
    parser.add_argument("--draws", type=int, default=10**4)
    parser.add_argument("--alone", action="store_true", help="do not run the peers")
    arguments = parser.parse_args()
    for name in arguments.cases:
        values = all_cases[name].draw(arguments.draws)
        ours = time_ours(arguments.build.resolve() / "bench_varying", all_cases[name], values)
        line = f"{name:22} {ours * 1e3:8.2f} ms, {ours / values.size * 1e9:6.1f} ns a value"
        if not arguments.alone and (peer := time_peers(all_cases[name], values)):
            line += f"; gof {peer * 1e3:8.1f} ms, {peer / ours:5.1f}x"
        print(line, flush=True)


if __name__ == "__main__":
    main()
