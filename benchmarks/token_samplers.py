"""Audits the token samplers of PyTorch and NumPy, with 131,072 classes, and prints the verdicts.

    python3 benchmarks/token_samplers.py build [--gpu]

The cuts are made as transformers and vLLM make them: in floats, from a rising sort. Where a cut is
what is tested, many tokens are drawn from each row in doubles, which is far cheaper. A million draws
of `multinomial` in floats are due to fail, and so are the sums in bf16: docs/tokens.md says why.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch

CLASSES = 131_072
SETTINGS: list[dict[str, Any]] = [
    {"temperature": 0.8, "top_k": 50},
    {"top_p": 0.9},
    {"temperature": 1.2, "top_k": 2000, "top_p": 0.95, "min_p": 0.001},
]


def cut(logits: Any, settings: dict[str, Any], falling: bool = False) -> Any:
    """The probabilities after the cuts. Top-p sums in the type of the logits."""
    rising, order = (logits / settings.get("temperature", 1)).sort()
    if "top_k" in settings:
        rising[rising < rising[:, -settings["top_k"], None]] = -torch.inf
    if "top_p" in settings:
        if falling:
            reached = rising.flip(-1).softmax(-1).cumsum(-1) > settings["top_p"]
            dropped = reached.roll(1, -1).flip(-1)
        else:
            dropped = rising.softmax(-1).cumsum(-1) <= 1 - settings["top_p"]
        dropped[:, -1] = False
        rising[dropped] = -torch.inf
    chances = torch.empty_like(rising).scatter(1, order, rising).float().softmax(-1)
    return chances * (chances >= settings.get("min_p", 0) * chances.amax(-1, keepdim=True))


class Judge:
    def __init__(self, program: Path, folder: str) -> None:
        self.program = program
        self.folder = folder

    def __call__(self, title: str, logits: Any, tokens: Any, settings: dict[str, Any]) -> None:
        """The tokens' last axis is the rows."""
        np.save(f"{self.folder}/logits.npy", logits.float().cpu().numpy())
        np.save(f"{self.folder}/tokens.npy", torch.as_tensor(tokens).contiguous().cpu().numpy())
        named = "".join(f",{name}={value}" for name, value in settings.items())
        command = ["audit", "tokens.npy", "--dist", f"logits(@logits.npy{named})", "--json", "-"]
        run = subprocess.run(
            [self.program, *command], cwd=self.folder, capture_output=True, text=True, check=False
        )
        report = json.loads(run.stdout)
        failures = [check["detail"] for check in report["checks"] if check["verdict"] == "fail"]
        print(f"{report['verdict']:5} {report['n']:9} {title}{named}", *failures[:1], sep="\n    ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--gpu", action="store_true")
    arguments = parser.parse_args()
    device = "cuda" if arguments.gpu else "cpu"
    floats = 3 * torch.randn(32, CLASSES, device=device)
    calls = 30_000 if arguments.gpu else 30
    rng = np.random.default_rng()

    def many(chances: Any, draws: int = 30_000) -> Any:
        return chances.double().multinomial(draws, replacement=True).T

    with tempfile.TemporaryDirectory() as folder:
        judge = Judge(arguments.build.resolve() / "randassay", folder)
        for dtype in (torch.float32, torch.float16, torch.bfloat16):
            logits = floats.to(dtype).float()
            chances = logits.softmax(-1)
            tokens = torch.cat([chances.multinomial(1) for _ in range(calls)], 1).T
            for some in [tokens[:1000], tokens] if arguments.gpu else [tokens]:
                judge(f"multinomial, one a call, {dtype}", logits, some, {})
            for settings in SETTINGS:
                judge(f"cuts, {dtype}", logits, many(cut(logits, settings)), settings)
            tokens = many(cut(logits, {"top_p": 0.9}, falling=True))
            judge(f"top-p from a falling sort, {dtype}", logits, tokens, {"top_p": 0.9})

        noise = torch.empty_like(floats, dtype=torch.float64)
        tokens = torch.stack(
            [(floats - noise.exponential_().log()).argmax(-1) for _ in range(calls)]
        )
        judge("Gumbel-max in doubles", floats, tokens, {})
        row = floats[0]
        chances = row.double().softmax(-1)
        judge("NumPy's choice", row, rng.choice(CLASSES, 10**7, p=chances.cpu().numpy()), {})
        judge("multinomial, many a call, doubles", row, chances.multinomial(10**7, True), {})
        judge("multinomial, many a call, floats", row, chances.float().multinomial(10**6, True), {})
        narrow = floats.bfloat16()
        for falling in (False, True):
            tokens = many(cut(narrow, {"top_p": 0.9}, falling), 200_000)
            title = f"top-p summed in bf16, {'falling' if falling else 'rising'}"
            judge(title, narrow, tokens, {"top_p": 0.9})


if __name__ == "__main__":
    main()
