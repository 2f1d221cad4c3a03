"""Draws from a user's callable in batches."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from ._core import ArgumentError, InputError

VALUES_IN_A_BATCH = 1 << 20
# Even a short run makes so many calls, to show a sampler whose calls depend on each other.
_FEWEST_CALLS = 16


def count_from(given: Any, name: str) -> int:
    """An integer of 1 or more, which may be written as 1e9."""
    if isinstance(given, bool) or not hasattr(given, "__float__"):
        raise TypeError(f"{name} cannot be {given!r:.50}")
    if not (1 <= given <= 2**50 and given == int(given)):
        raise ArgumentError(f"{name} is {given}; it must be a whole number from 1 to 2^50")
    return int(given)


def takes_a_count(sampler: Callable[..., Any]) -> bool:
    import inspect

    try:
        inspect.signature(sampler).bind(1)
    except ValueError:  # A built-in function without a signature, such as torch.randn.
        return True
    except TypeError:
        return False
    return True


def size_of(batch: Any) -> int | None:
    """The values in an array or in nested lists. None if it does not say."""
    if hasattr(batch, "shape"):
        return int(math.prod(batch.shape))
    if isinstance(batch, (list, tuple)) and batch:
        return len(batch) * (size_of(batch[0]) or 1)
    return 1 if isinstance(batch, (int, float)) else None


def _counts(draws: int, most: int, is_chosen: bool) -> Iterator[int]:
    """Cuts the draws into equal batches if it can, since those are also compared place by place."""
    if not is_chosen:
        fewest = min(draws, max(_FEWEST_CALLS, -(-draws // most)))
        near = range(fewest, fewest + min(fewest, 1000))
        most = -(-draws // next((calls for calls in near if draws % calls == 0), fewest))
    return (min(most, draws - done) for done in range(0, draws, most))


def batches(
    sampler: Callable[..., Any], n: int, draw_size: int, batch: int | None
) -> Iterator[Any]:
    """Calls the sampler for n values, of which one draw has `draw_size`."""
    if not takes_a_count(sampler):
        first = sampler()
        size = size_of(first)
        if size == 0:
            raise InputError("the callable gave no values")
        if size != 1 or len(getattr(first, "shape", ())) > 0:
            yield first
            for _ in range(max(1, -(-n // (size or len(first) or n)) - 1)):
                yield sampler()
            return
        one_number, unused = sampler, [first]

        def sampler(count: int) -> list[Any]:
            return [unused.pop() if unused else one_number() for _ in range(count)]

    most = max(1, (batch or VALUES_IN_A_BATCH) // draw_size)
    done = 0
    for call, count in enumerate(_counts(-(-n // draw_size), most, batch is not None)):
        if done >= n and call > 1:  # Its draws are larger than the law says.
            return
        values = sampler(count)
        size = size_of(values)
        if size is not None and (size == 0 or size % (count * draw_size) != 0):
            raise InputError(
                f"the callable was asked for {count} draws, which are {count * draw_size} values, "
                f"and gave {size}; its argument must be the number of draws"
            )
        done += size or count * draw_size
        yield values
