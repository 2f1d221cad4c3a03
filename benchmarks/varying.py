"""Times an audit with a parameter for each value beside SciPy's cdf and kstest, on one core.

    cmake --build build --target bench_varying && python3 benchmarks/varying.py build [LAW...]

It needs NumPy and SciPy. A discrete law's score takes SciPy a second cdf and a uniform, which are
not timed. With --gpu the values and their parameters lie on the GPU, and SciPy is not run.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import stats

# For each law: the ranges of its parameters, and SciPy's law with those parameters.
LAWS: dict[str, tuple[list[tuple[float, float]], Callable[..., Any]]] = {
    "normal": ([(-3, 3), (0.1, 10)], stats.norm),
    "poisson": ([(0.1, 100)], stats.poisson),
    "bernoulli": ([(0.01, 0.99)], stats.bernoulli),
    "uniform": ([(-3, 0), (1, 3)], lambda a, b: stats.uniform(a, b - a)),
    "lognormal": ([(-1, 1), (0.1, 2)], lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu))),
    "exponential": ([(0.1, 10)], lambda rate: stats.expon(scale=1 / rate)),
    "gamma": ([(0.3, 50), (0.1, 10)], lambda shape, scale: stats.gamma(shape, scale=scale)),
    "chi_squared": ([(1, 50)], stats.chi2),
    "beta": ([(0.5, 50), (0.5, 50)], stats.beta),
    "cauchy": ([(-3, 3), (0.1, 10)], stats.cauchy),
    "student_t": ([(1, 50)], stats.t),
    "weibull": ([(0.5, 5), (0.1, 10)], lambda shape, scale: stats.weibull_min(shape, scale=scale)),
    "gumbel": ([(-3, 3), (0.1, 10)], stats.gumbel_r),
    "laplace": ([(-3, 3), (0.1, 10)], stats.laplace),
    "truncated_normal": (
        [(-1, 1), (0.5, 2), (-3, 0), (1, 3)],
        lambda m, sd, lo, hi: stats.truncnorm((lo - m) / sd, (hi - m) / sd, m, sd),
    ),
    "logistic": ([(-3, 3), (0.1, 10)], stats.logistic),
    "pareto": ([(1, 10), (0.1, 10)], lambda shape, scale: stats.pareto(shape, scale=scale)),
    "triangular": (
        [(-3, -1), (-1, 1), (1, 3)],
        lambda lo, mode, hi: stats.triang((mode - lo) / (hi - lo), lo, hi - lo),
    ),
    "wald": ([(0.5, 2), (0.5, 10)], lambda mean, shape: stats.invgauss(mean / shape, scale=shape)),
    "inverse_gamma": (
        [(1, 50), (0.1, 10)],
        lambda shape, scale: stats.invgamma(shape, scale=scale),
    ),
    "f": ([(1, 50), (1, 50)], stats.f),
    "von_mises": ([(-3, 3), (0.1, 30)], lambda mean, kappa: stats.vonmises(kappa, mean)),
    "zipf": ([(2.5, 5)], stats.zipf),
    "hypergeometric": (
        [(20, 200), (20, 200), (1, 40)],
        lambda good, bad, draws: stats.hypergeom(*np.array([good + bad, good, draws], dtype=int)),
    ),
    "uniform_int": ([(-50, 0), (1, 1000)], lambda lo, hi: stats.randint(lo, hi + 1)),
    "binomial": ([(1, 1000), (0.01, 0.99)], stats.binom),
    "geometric": ([(0.01, 0.9)], lambda p: stats.geom(p, loc=-1)),
    "negative_binomial": ([(0.5, 50), (0.1, 0.9)], stats.nbinom),
}
WHOLE = {"uniform_int": 2, "binomial": 1, "hypergeometric": 3}  # So many first parameters.


def draw_parameters(name: str, n: int, rng: np.random.Generator) -> list[Any]:
    parameters = []
    for i, (lo, hi) in enumerate(LAWS[name][0]):
        wide = lo > 0 and hi > 1
        drawn = np.exp(rng.uniform(np.log(lo), np.log(hi), n)) if wide else rng.uniform(lo, hi, n)
        parameters.append((np.floor(drawn) if i < WHOLE.get(name, 0) else drawn).astype(np.float32))
    return parameters


def time_scipy(law: Any, values: Any, rng: np.random.Generator) -> float:
    start = time.process_time()
    scores = law.cdf(values)
    seconds = time.process_time() - start
    if isinstance(law.dist, stats.rv_discrete):
        scores = rng.random(len(values))
    start = time.process_time()
    stats.kstest(scores, "uniform")
    return seconds + time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("laws", nargs="*", default=list(LAWS))
    parser.add_argument("--log2-n", type=int, default=24)
    parser.add_argument("--gpu", action="store_true")
    arguments = parser.parse_args()
    n = 2**arguments.log2_n
    rng = np.random.default_rng()
    for name in arguments.laws:
        parameters = draw_parameters(name, n, rng)
        law = LAWS[name][1](*(each.astype(np.float64) for each in parameters))
        values = law.rvs(random_state=rng).astype(np.float32)
        with tempfile.TemporaryDirectory() as folder:
            paths = [f"{folder}/{i}.npy" for i in range(1 + len(parameters))]
            for path, array in zip(paths, [values, *parameters], strict=True):
                np.save(path, array)
            text = f"{name}({','.join('@' + path for path in paths[1:])})"
            where = "gpu" if arguments.gpu else "cpu"
            program = arguments.build.resolve() / "bench_varying"
            ours = float(subprocess.check_output([program, where, paths[0], text]))
        line = f"{name:18} {ours / n * 1e9:7.2f} ns a value"
        if not arguments.gpu:
            peer = time_scipy(law, values, rng)
            line += f", SciPy {peer / n * 1e9:6.1f} ns, {peer / ours:5.1f}x"
        print(line, flush=True)


if __name__ == "__main__":
    main()
