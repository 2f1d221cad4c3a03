"""CuPy's arrays."""

import pytest
import randassay as ra

cupy = pytest.importorskip("cupy")


@pytest.mark.parametrize("dtype", ["float16", "float64", "uint64", "bool"])
def test_arrays_are_read_as_they_print(dtype: str) -> None:
    grid = cupy.arange(24).reshape(4, 6).astype(dtype).T[::-1, 1:]
    assert ra.compare_exactly(grid, grid.tolist())


def test_an_array_is_read_on_the_gpu_after_its_stream() -> None:
    with cupy.cuda.Stream(non_blocking=True):
        values = cupy.random.default_rng(1).random(1 << 26, dtype="float32")
        report = ra.assert_follows(values, "uniform")
    assert (report.facts["device"] != "CPU") == (ra.backend() != "none")
