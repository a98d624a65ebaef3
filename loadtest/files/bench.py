"""Times `counterfoil inspect --json` on a long CSV statement and on one a tenth as long."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

from generate import LAYOUTS, write_statement

SECONDS_PER_MILLION = 3
GROWTH_FOR_TEN_TIMES = 12


def inspect(binary: Path, statement: Path, output: Path) -> tuple[float, float]:
    """Returns the seconds taken and the peak memory in MB."""
    with output.open("wb") as out:
        start = time.perf_counter()
        process = subprocess.Popen([binary, "inspect", statement, "--json"], stdout=out)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"inspect failed on {statement}")
    return seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def check(output: Path, lines: int, cents: int) -> None:
    """Adds up the printed lines one at a time, to keep this process small for the next fork."""
    count, total = 0, Decimal(0)
    with output.open(encoding="utf-8") as printed:
        for text in printed:
            if text.startswith('{"row"'):
                count += 1
                total += Decimal(json.loads(text[: text.rindex('"') + 2])["amount"])
    if count != lines or total * 100 != Decimal(cents):
        sys.exit(f"wrote {lines} lines of {cents} cents, but read {count} of {total * 100}")


def measure(args: argparse.Namespace, layout: str, lines: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        statement, output = Path(folder, "statement.csv"), Path(folder, "out.json")
        cents = write_statement(statement, lines, layout, args.seed)
        runs = [inspect(args.binary, statement, output) for _ in range(args.runs)]
        check(output, lines, cents)
        size = statement.stat().st_size / 1e6
    seconds = statistics.median(seconds for seconds, _ in runs)
    memory = max(memory for _, memory in runs)
    print(f"{layout}: {lines:,} lines ({size:.0f} MB) in {seconds:.2f} s, using {memory:.0f} MB")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a release build of counterfoil")
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    met = True
    for layout in LAYOUTS:
        short, long = (measure(args, layout, lines) for lines in (args.lines // 10, args.lines))
        print(f"{layout}: ten times the lines took {long / short:.1f} times as long")
        met &= long <= SECONDS_PER_MILLION * args.lines / 1e6
        met &= long <= GROWTH_FOR_TEN_TIMES * short
    sys.exit(0 if met else "a target was missed")


if __name__ == "__main__":
    main()
