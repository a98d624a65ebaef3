"""Times `counterfoil match` on large books, and on a crowd of equal amounts on one day."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing import Process
from pathlib import Path
from random import Random

from books import Books, Style
from generate import generate, numbered, write
from score import command
from stories import Firm
from styles import STYLES

#: Four times the lines take about 4 times as long in linear time, and 16 in quadratic time.
MOST_GROWTH = 8

Maker = Callable[[Style, int], Books]


def crowd(style: Style, lines: int) -> Books:
    firm = Firm(style, lines)
    for _ in range(lines):
        firm.settle("crowd", firm.document(size=9_900))
    for line in firm.books.bank:
        line.day = firm.today
    return numbered(firm.books, style.random)


def prepare(make: Maker, style_name: str, lines: int, folder: Path) -> None:
    style = STYLES[style_name](Random(1))
    write(make(style, lines), style, folder)


def measure(binary: Path, make: Maker, style_name: str, lines: int) -> float:
    """Prints one run's cost, and returns its CPU seconds."""
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, since a child's peak memory starts from its parent's.
        writer = Process(target=prepare, args=(make, style_name, lines, Path(folder)))
        writer.start()
        writer.join()
        started = time.monotonic()
        child = subprocess.Popen(command(binary, Path(folder)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit("counterfoil match failed")
    wall, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    cost = f"{wall:.2f} s, {cpu:.2f} s of CPU, {usage.ru_maxrss // 1024} MB"
    print(f"{make.__name__:8} {lines:>9,} lines: {cost}")
    return cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/counterfoil"))
    parser.add_argument("--style", choices=STYLES, default="german")
    parser.add_argument("--lines", type=int, default=1_000_000, help="lines at the bank")
    args = parser.parse_args()
    is_superlinear = False
    cases: list[tuple[Maker, int]] = [(crowd, 40_000), (generate, args.lines)]
    for make, lines in cases:
        small, large = (measure(args.binary, make, args.style, n) for n in (lines // 4, lines))
        print(f"four times the lines took {large / small:.1f} times the CPU")
        is_superlinear |= large / small > MOST_GROWTH
    sys.exit(is_superlinear)


if __name__ == "__main__":
    main()
