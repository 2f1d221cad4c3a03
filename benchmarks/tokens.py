"""Times whole audits of tokens beside PyTorch computing their scores alone.

    cmake --build build --target bench_tokens && python3 benchmarks/tokens.py build [--gpu]

It needs PyTorch and NumPy. Each token has a row of 131,072 float logits, which are normal with a
deviation of 3. Without --gpu both sides have one thread, and their processor time is taken.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

CLASSES = 131_072
CASES: dict[str, dict[str, Any]] = {
    "plain": {},
    "top-p": {"top_p": 0.9},
    "top-k": {"top_k": 50},
    "top-k, top-p": {"top_k": 50, "top_p": 0.9},
}


def probabilities(logits: Any, top_k: int = 0, top_p: float = 1) -> Any:
    if top_k:
        logits = logits.masked_fill(logits < logits.topk(top_k).values[:, -1:], -torch.inf)
    if top_p < 1:
        rising, order = logits.sort()
        dropped = rising.softmax(-1).cumsum(-1) <= 1 - top_p
        logits = logits.masked_fill(dropped.scatter(1, order, dropped), -torch.inf)
    return logits.softmax(-1)


def scores(logits: Any, tokens: Any, top_k: int = 0, top_p: float = 1) -> Any:
    """The probability of the classes that are less likely than each row's token."""
    if top_p == 1:
        chances = probabilities(logits, top_k)
        return (chances * (chances < chances.gather(1, tokens))).sum(-1)
    falling = logits.topk(top_k).values if top_k else logits.sort(descending=True).values
    chances = falling.softmax(-1)
    chances = chances * (chances.cumsum(-1) - chances < top_p)
    return (chances * (falling < logits.gather(1, tokens))).sum(-1) / chances.sum(-1)


def gpu_seconds(work: Callable[[], Any]) -> float:
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        work()
        torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def cpu_seconds(logits: Any, tokens: Any, cuts: dict[str, Any]) -> float:
    """PyTorch is fastest with a few rows at a time, whose temporaries stay in the cache."""
    start = time.process_time()
    for rows, own in zip(logits.split(2), tokens.split(2), strict=True):
        scores(rows, own, **cuts)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--gpu", action="store_true")
    parser.add_argument("--rows", type=int)
    arguments = parser.parse_args()
    where = "gpu" if arguments.gpu else "cpu"
    rows = arguments.rows or (4096 if arguments.gpu else 256)
    torch.set_num_threads(1)
    logits = 3 * torch.randn(rows, CLASSES, device="cuda" if arguments.gpu else "cpu")
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/logits.npy", logits.cpu().numpy())
        command = [str(arguments.build.resolve() / "bench_tokens"), where]
        peers = []
        for i, cuts in enumerate(CASES.values()):
            tokens = torch.cat(
                [probabilities(some, **cuts).multinomial(1) for some in logits.split(64)]
            )
            np.save(f"{folder}/{i}.npy", tokens[:, 0].cpu().numpy())
            settings = "".join(f",{name}={value}" for name, value in cuts.items())
            command += [f"{folder}/{i}.npy", f"logits(@{folder}/logits.npy{settings})"]
            if arguments.gpu:
                peers.append(gpu_seconds(partial(scores, logits, tokens, **cuts)))
            else:
                peers.append(cpu_seconds(logits, tokens, cuts))
        times = subprocess.check_output(command, text=True).split()
    print(f"{rows} rows of {CLASSES} float logits, on the {where.upper()}")
    for name, ours, peer in zip(CASES, map(float, times), peers, strict=True):
        print(f"{name:13} {ours * 1e3:8.2f} ms, PyTorch {peer * 1e3:8.2f} ms, {peer / ours:5.1f}x")


if __name__ == "__main__":
    main()
