"""Times the readers beside numpy.loadtxt, on one core: files.py BUILD/bench_files [ROWS]."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np


def ours(rows: int, path: Path, *arguments: str) -> float:
    """Nanoseconds a value."""
    count, seconds = subprocess.check_output([sys.argv[1], path, *arguments]).split()
    assert int(count) == rows
    return float(seconds) / rows * 1e9


def loadtxt(rows: int, path: Path, **options: Any) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        assert np.loadtxt(path, **options).size == rows
        times.append(time.process_time() - start)
    return min(times) / rows * 1e9


def main(folder: Path, rows: int) -> None:
    rng = np.random.default_rng(1)
    normals = rng.standard_normal(rows)
    numbered = list(enumerate(normals.tolist(), 1))
    forms = {
        "%.18e (savetxt)": [f"{x:.18e}" for x in normals],
        "shortest double": [repr(x) for x in normals.tolist()],
        "shortest float": [str(x) for x in normals.astype(np.float32)],
        "%g": [f"{x:g}" for x in normals],
        "%.6f": [f"{x:.6f}" for x in normals],
        "%.2f": [f"{x:.2f}" for x in normals],
        "poisson(10)": [str(k) for k in rng.poisson(10, rows)],
        "32-bit words": [str(k) for k in rng.integers(2**32, size=rows)],
        "R's write.csv": [f'"{i}",{x:.15g}' for i, x in numbered],
        "second of 3 columns": [f"{i},{x:.6f},{-x:.6f}" for i, x in numbered],
    }
    print(f"{'ns a value':22}{'randassay':>10}{'loadtxt':>10}{'ratio':>8}")
    path = folder / "values.txt"
    for name, lines in forms.items():
        path.write_text("\n".join(lines) + "\n")
        table = "," in lines[0]
        mine = ours(rows, path, "2" if table else "")
        options = {"delimiter": ",", "usecols": 1, "quotechar": '"'} if table else {}
        theirs = loadtxt(rows, path, **options)
        print(f"{name:22}{mine:10.1f}{theirs:10.1f}{theirs / mine:8.1f}")

    many = np.tile(normals, 10)
    many.tofile(folder / "values.bin")
    np.save(folder / "values.npy", many)
    np.save(folder / "swapped.npy", many.astype(">f8"))
    np.save(folder / "fortran.npy", np.asfortranarray(many.reshape(-1, 1000)))
    for name in ("values.bin", "values.npy", "swapped.npy", "fortran.npy"):
        print(f"{name:22}{ours(many.size, folder / name, '', 'f64'):10.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[2]) if len(sys.argv) > 2 else 1_000_000)
