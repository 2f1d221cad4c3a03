"""Each form of values is read rightly, or is refused. compare_exactly shows what was read."""

import array
import ctypes
from typing import Any

import numpy as np
import pytest
import randassay as ra
from randassay import _values

TYPES = {"f16": "e", "f32": "f", "f64": "d", "i8": "b", "i16": "h", "i32": "i", "i64": "q"}
TYPES |= {"u8": "B", "u16": "H", "u32": "I", "u64": "Q"}
GRID = np.arange(24.0).reshape(2, 3, 4)


def assert_read_as(values: Any, expected: Any) -> None:
    assert ra.compare_exactly(values, np.array(expected, dtype=float).ravel().copy())


class Producer:
    """Has DLPack and nothing else, in the form that was current before version 1."""

    def __init__(self, values: Any) -> None:
        self.values = values

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0

    def __dlpack__(self, stream: None = None) -> Any:
        return self.values.__dlpack__()


class Elsewhere:
    """An array on a kind of device that no build can read, which counts what is copied from it."""

    def __init__(self, values: Any, copied: list[int]) -> None:
        self.values, self.shape, self.copied = values, values.shape, copied

    def __dlpack_device__(self) -> tuple[int, int]:
        return 8, 0  # Metal

    def __dlpack__(self, **_: Any) -> Any:
        raise AssertionError("its memory must not be touched")

    def __getitem__(self, rows: slice | int) -> "Elsewhere":
        return Elsewhere(self.values[rows], self.copied)

    def cpu(self) -> Any:
        self.copied.append(self.values.size)
        return self.values.copy()


@pytest.mark.parametrize("name", TYPES)
@pytest.mark.parametrize("order", "<>")
def test_every_type_in_both_byte_orders(name: str, order: str) -> None:
    values = np.arange(100).astype(order + TYPES[name])
    assert ra.audit(values, "uniform_int(0,99)").type == name
    assert_read_as(values, range(100))


@pytest.mark.parametrize("wrap", [np.asarray, Producer])
@pytest.mark.parametrize(
    "view", [GRID, GRID.T, GRID[::-1, :, ::-2], GRID[1, :, 2], GRID[:1], np.asfortranarray(GRID)]
)
def test_any_strides(wrap: Any, view: Any) -> None:
    assert_read_as(wrap(view), view.tolist())
    assert not ra.compare_exactly(wrap(view), view.ravel()[::-1].copy())


def test_broadcast_read_only_and_misaligned_arrays() -> None:
    assert_read_as(np.broadcast_to(np.arange(3.0), (2, 3)), [0, 1, 2, 0, 1, 2])
    packed = np.zeros(3, dtype=[("flag", "u1"), ("x", "<f8")])
    packed["x"] = [0.5, 1.5, 2.5]
    assert_read_as(packed["x"], [0.5, 1.5, 2.5])


def test_an_array_is_not_copied(rng: Any) -> None:
    values = rng.random((300, 300)).T
    reads = [_values.read(values), _values.read(Producer(values))]
    values[:] = 7
    for read in reads:
        assert ra._core.compare_exactly(read, _values.read(np.full(90000, 7.0)), {}).passed()


def test_the_shape_reaches_the_checks(rng: Any) -> None:
    values = rng.standard_normal((2048, 100))
    assert ra.audit(values, "normal").shape == (2048, 100)
    values[:, 17] *= 0.5
    assert 17 in [check.place.index for check in ra.audit(values, "normal").failures]


def test_booleans_scalars_and_other_buffers(rng: Any) -> None:
    assert ra.audit(rng.random(10**4) < 0.9, ra.Bernoulli(0.9))
    assert_read_as(np.float32(2.5), [2.5])
    assert_read_as(np.array(2.5), [2.5])
    assert_read_as(array.array("h", [-1, 2]), [-1, 2])
    assert_read_as(b"\x01\xff", [1, 255])
    assert_read_as(
        (ctypes.c_float * 2 * 2).from_buffer(array.array("f", [1, 2, 3, 4])), [1, 2, 3, 4]
    )
    assert_read_as(np.ma.masked_array([1, 2], mask=False), [1, 2])
    assert_read_as(np.array([1, 2.5], dtype=object), [1, 2.5])


def test_lists_keep_their_shape_and_every_bit(rng: Any) -> None:
    assert_read_as([True, False], [1, 0])
    assert_read_as([[1, 2.5], (True, -4)], [1, 2.5, 1, -4])
    assert_read_as(range(3), [0, 1, 2])
    assert ra.audit(rng.random((50, 4)).tolist(), "uniform").shape == (50, 4)
    for large in [np.array([2**64 - 1, 1], np.uint64), np.array([-(2**63), 2**53 + 1])]:
        assert ra.compare_exactly(large.tolist(), large)
        assert not ra.compare_exactly(large.tolist(), large ^ large.dtype.type(1))


def test_a_list_of_arrays_or_their_scalars_keeps_their_type(rng: Any) -> None:
    values = rng.random((50, 100), dtype=np.float32)
    for items, shape in [(list(values), (50, 100)), (list(values.ravel()), ())]:
        report = ra.assert_follows(items, "uniform")
        assert (report.type, report.shape) == ("f32", shape)


def test_pandas(rng: Any) -> None:
    pandas = pytest.importorskip("pandas")
    values = rng.random((500, 2), dtype=np.float32)
    assert ra.assert_follows(pandas.DataFrame(values), "uniform").type == "f32"
    assert_read_as(pandas.Series([3, 4], index=[7, 5]), [3, 4])
    assert_read_as(pandas.Series([True, False], dtype="boolean"), [1, 0])
    with pytest.raises(TypeError, match="columns differ in type"):
        ra.audit(pandas.DataFrame(values).astype({0: float}), "uniform")


def test_ml_dtypes() -> None:
    types = pytest.importorskip("ml_dtypes")
    assert_read_as(GRID.astype(types.bfloat16).T, GRID.T.tolist())
    for narrow in [types.float8_e4m3fn, types.float8_e5m2, types.int4]:
        with pytest.raises(TypeError, match="cannot read"):
            ra.audit(np.ones(100, narrow), "uniform")


@pytest.mark.parametrize(
    ("values", "error", "words"),
    [
        (np.zeros(0), ValueError, "no values"),
        (np.zeros((3, 0)), ValueError, "no values"),
        ([], ValueError, "no values"),
        ([[], []], ValueError, "no values"),
        (np.zeros((1,) * 9), ValueError, "8 axes"),
        (np.ma.masked_array([1, 2], mask=[0, 1]), ValueError, "masked"),
        ([2**64], ValueError, "64 bits"),
        ([-1, 2**63], ValueError, "64 bits"),
        ([[1], [1, 2]], ValueError, "equal lengths"),
        ([np.zeros(2), np.zeros(2, np.float32)], ValueError, "one type"),
        (np.zeros(3, complex), TypeError, "complex"),
        (Producer(np.zeros(3, np.complex64)), TypeError, "complex"),
        (np.zeros(3, np.longdouble), TypeError, "128 bits"),
        (np.zeros(3, "datetime64[s]"), TypeError, "datetime64"),
        (np.array(["0.5"]), TypeError, "U3"),
        ([0.5, None], TypeError, "a list must hold"),
        (["0.5"], TypeError, "a list must hold"),
        ({0.5}, TypeError, "not set"),
        (iter([0.5]), TypeError, "not list_iterator"),
        (0.5, TypeError, "not float"),
    ],
)
def test_refusals(values: Any, error: type[Exception], words: str) -> None:
    with pytest.raises(error, match=words):
        ra.audit(values, "uniform")


@pytest.mark.parametrize(
    ("shape", "shape_of_means"),
    [
        ((4096,), (4096,)),
        ((64, 64), (64, 1)),
        ((64, 64), (64,)),
        ((4, 1024), (4, 1024)),
        ((4, 1024), (4, 1)),
        ((2, 16, 128), (2, 1, 128)),
        ((4, 4, 256), (4, 1, 1)),
        ((4, 4, 256), (4, 1)),
    ],
)
def test_a_device_that_cannot_be_read_is_copied_in_pieces(
    shape: tuple[int, ...],
    shape_of_means: tuple[int, ...],
    rng: Any,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.setattr(_values, "_VALUES_IN_A_PIECE", 1024)
    means = rng.normal(size=shape_of_means)
    values = rng.normal(means, size=shape)
    copied: list[int] = []
    report = ra.assert_follows(Elsewhere(values, copied), ra.Normal(means))
    assert sum(copied) == report.n == values.size
    assert len(copied) > 1 or len(shape_of_means) == len(shape) and shape_of_means != shape
    assert report.shape == (shape if len(shape) > 1 else ())
    assert any("copied to the host" in note for note in report.notes)
    assert not ra.audit(Elsewhere(values, []), ra.Normal())
