"""Triton's samplers, for PyTorch's survey. Triton compiles only a function that is in a file."""

from typing import Any

import torch
import triton
import triton.language as tl

_BLOCK = 1024


@triton.jit(do_not_specialize=["count", "seed"])
def _fill(out, count, seed, normal: tl.constexpr, block: tl.constexpr):  # type: ignore[no-untyped-def]
    index = tl.program_id(0) * block + tl.arange(0, block)
    if normal:
        tl.store(out + index, tl.randn(seed, index), mask=index < count)
    else:
        tl.store(out + index, tl.rand(seed, index), mask=index < count)


def draw(count: int, normal: bool) -> Any:
    """Floats on the GPU, under a new seed from PyTorch's generator."""
    values = torch.empty(count, dtype=torch.float32, device="cuda")
    seed = int(torch.randint(2**32, 2**62, [], device="cpu"))
    _fill[(triton.cdiv(count, _BLOCK),)](values, count, seed, normal, _BLOCK)
    return values
