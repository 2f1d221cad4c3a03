"""Times the Python package: its import, what it adds to a call, and whole audits beside peers.

    pip install . && python benchmarks/binding.py [--gpu]

It needs NumPy and SciPy, and --gpu needs PyTorch. The audit on the CPU and its peer have one thread,
and their processor time is taken.
"""

import argparse
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import randassay as ra

NORMAL = ra.Normal(0, 1)


def median_seconds(
    runs: int, work: Callable[[], object], clock: Callable[[], float] = time.perf_counter
) -> float:
    seconds = []
    for _ in range(runs):
        start = clock()
        work()
        seconds.append(clock() - start)
    return statistics.median(seconds)


def time_import() -> None:
    script = (
        "import time; t = time.perf_counter(); import randassay; print(time.perf_counter() - t)"
    )
    seconds = [float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(9)]
    print(f"import randassay, in a new process {statistics.median(seconds) * 1e3:.1f} ms")


def time_call(name: str, values: Any) -> None:
    """Whole calls that leave the library next to nothing to do, and so bound what Python adds."""
    auditor = ra.Auditor(NORMAL, threads=1)
    update = median_seconds(1001, lambda: auditor.update(values))
    report = median_seconds(1001, lambda: ra.compare_exactly(values, values, threads=1))
    print(f"{name}, 8 values: update {update * 1e6:.1f} us, compare_exactly {report * 1e6:.1f} us")


def compare(work: str, ours: float, peer_name: str, peer: float) -> None:
    print(f"{work} {ours * 1e3:.2f} ms, {peer_name} {peer * 1e3:.2f} ms, {peer / ours:.1f}x")


def time_cpu() -> None:
    from scipy import stats

    values = np.random.default_rng(1).standard_normal(2**26, dtype=np.float32)
    time_call("NumPy", values[:8])
    ours = median_seconds(
        9, lambda: ra.assert_follows(values, NORMAL, threads=1), time.process_time
    )
    peer = median_seconds(1, lambda: stats.kstest(values, "norm"), time.process_time)
    compare("the audit of 2^26 floats", ours, "scipy.stats.kstest", peer)


def time_gpu() -> None:
    import torch

    torch.manual_seed(1)
    values = torch.randn(2**28, device="cuda")
    steps = torch.arange(len(values), device="cuda") / len(values)

    def ks_by_sorting() -> float:
        gaps = torch.special.ndtr(values.sort().values) - steps
        least, most = torch.aminmax(gaps)
        return max(float(most), 1 / len(values) - float(least))

    time_call("PyTorch on the CPU", values[:8].cpu())
    time_call("PyTorch on the GPU", values[:8])
    ours = median_seconds(11, lambda: ra.assert_follows(values, NORMAL))
    peer = median_seconds(11, ks_by_sorting)
    compare(f"the audit of 2^28 floats on an {torch.cuda.get_device_name()}", ours, "KS", peer)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--gpu", action="store_true")
    on_gpu = parser.parse_args().gpu
    time_import()
    time_gpu() if on_gpu else time_cpu()


if __name__ == "__main__":
    main()
