#!/usr/bin/env python3
"""Runs `randassay bits` on the weak generators in SmokeRand's table of published verdicts.

A row of its docs/results.md counts if it names a file in generators/ that gives whole words, and
if the battery `brief` or `default` fails it, or PractRand does within 64 GiB. Each generator is
compiled into a plugin. One line is printed for each, and then the totals.
"""

import argparse
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

UNITS = "KMGT"
LONGEST = 64 << 30

# It follows a generator's source. Its seeds are SplitMix64's values.
ADAPTER = r"""
#include <randassay/plugin.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t counter_;
static GeneratorInfo info_;

static uint64_t seed64_(void) {
  uint64_t z = counter_ += 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
  z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return z ^ z >> 31;
}
static uint32_t seed32_(void) { return seed64_() >> 32; }
static const char* parameter_(void) { return ""; }
static int quiet_(const char* format, ...) { return 0; }

static const char* fill_(void* restrict state, void* restrict values, size_t count) {
  if (info_.nbits == 32) {
    for (size_t i = 0; i < count; ++i) ((uint32_t*)values)[i] = NEXT(state);
  } else {
    for (size_t i = 0; i < count; ++i) ((uint64_t*)values)[i] = NEXT(state);
  }
  return NULL;
}

const char* randassay_plugin_open_v1(const randassay_plugin_request* request,
                                     randassay_plugin_stream* stream) {
  static const CallerAPI api = {seed32_, seed64_, parameter_, malloc, free, quiet_, snprintf,
                                strcmp};
  counter_ = request->seed;
  if (!gen_getinfo(&info_, &api)) return "it has no default variant";
  stream->type = info_.nbits == 32 ? "u32" : "u64";
  stream->state = info_.create(&info_, &api);
  stream->fill = fill_;
  return NULL;
}
"""


@dataclass
class Row:
    name: str
    practrand: int | None  # The length at which it fails, if it is known to.


def size_text(length: int | None) -> str:
    if length is None:
        return "-"
    power = max(1, (length.bit_length() - 1) // 10)
    return f"{length >> 10 * power} {UNITS[power - 1]}iB"


def weak_rows(checkout: Path) -> list[Row]:
    rows = []
    for line in (checkout / "docs/results.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.split("|")]
        if len(cells) != 11 or cells[1] not in ("u32", "u64"):
            continue
        # One length is misprinted as JiB, among others of KiB. Of a range, the end is taken.
        size = re.match(r"(?:\d+-)?(\d+) ([KMGT])iB", cells[10].replace("JiB", "KiB"))
        length = int(size[1]) << 10 * (1 + UNITS.index(size[2])) if size else None
        fails = any(re.match("[1-9]", cell) for cell in cells[3:5])
        if (checkout / f"generators/{cells[0]}.c").exists() and (
            fails or (length is not None and length <= LONGEST)
        ):
            rows.append(Row(cells[0], length))
    return rows


def plugin_for(row: Row, checkout: Path, folder: Path) -> Path:
    plugin = folder / f"{row.name}.so"
    if not plugin.exists():
        source = checkout / f"generators/{row.name}.c"
        inlined = re.search(rb"^MAKE_UINT\d\d_PRNG", source.read_bytes(), re.MULTILINE)
        ours = Path(__file__).resolve().parent.parent / "include"
        command = ["cc", "-O2", "-w", "-shared", "-fPIC", "-x", "c", "-", "-o", str(plugin)]
        command += [f"-I{checkout}/include", f"-I{ours}"]
        command += [f"-DNEXT={'get_bits_raw' if inlined else 'info_.get_bits'}"]
        subprocess.run(command, input=f'#include "{source}"\n{ADAPTER}', text=True, check=True)
    return plugin


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="SmokeRand's sources")
    parser.add_argument("names", nargs="*", help="only these generators")
    parser.add_argument("--randassay", default="build/randassay")
    parser.add_argument("--plugins", type=Path, default=Path("build/smokerand"))
    parser.add_argument("--max-bytes", default=str(LONGEST))
    parser.add_argument("--seed", default="1")
    arguments = parser.parse_intermixed_args()
    arguments.plugins.mkdir(parents=True, exist_ok=True)
    checkout = arguments.checkout.resolve()
    rows = [r for r in weak_rows(checkout) if not arguments.names or r.name in arguments.names]

    print("| generator | verdict | at | strongest check | PractRand fails at |")
    print("| --- | --- | --- | --- | --- |")
    failed = late = 0
    for row in rows:
        plugin = plugin_for(row, checkout, arguments.plugins)
        command = [arguments.randassay, "bits", f"plugin:{plugin}", "--threads", "1", "--json", "-"]
        command += ["--max-bytes", arguments.max_bytes, "--seed", arguments.seed]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode not in (0, 1):
            raise SystemExit(f"{row.name}: {run.stderr}")
        report = json.loads(run.stdout)
        length = report["n"] * (8 if "u64" in json.dumps(report["facts"]) else 4)
        failures = [check for check in report["checks"] if check["verdict"] == "fail"]
        strongest = min(failures, key=lambda check: check["log10_p"])["name"] if failures else "-"
        failed += bool(failures)
        late += bool(failures) and row.practrand is not None and length > 4 * row.practrand
        print(
            f"| {row.name} | {report['verdict']} | {size_text(length)} | {strongest} "
            f"| {size_text(row.practrand)} |",
            flush=True,
        )
    print(f"\n{failed} of {len(rows)} fail; {late} of them later than 4 times PractRand's length.")


if __name__ == "__main__":
    main()
