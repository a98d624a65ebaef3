"""Scores `counterfoil match` on each style of generated books, against the targets."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from books import Books
from generate import generate, write
from styles import STYLES

#: The least share of true groups found, and the least share of proposals that are true.
TARGETS = {"certain": (0.90, 0.998), "all": (0.97, 0.98)}


def outcomes(books: Books, output: bytes) -> list[tuple[str, bool]]:
    """Each match's confidence, and whether it holds exactly the lines of a true group."""
    truth = {frozenset(line.id for line in (*g.bank, *g.ledger)) for g in books.truth}
    return [
        (match["confidence"], frozenset(match["bank"] + match["ledger"]) in truth)
        for match in json.loads(output)["matches"]
    ]


def rates(found: list[tuple[str, bool]], groups: int, level: str) -> tuple[float, float]:
    verdicts = [is_true for confidence, is_true in found if level in ("all", confidence)]
    return sum(verdicts) / groups, sum(verdicts) / max(len(verdicts), 1)


def command(binary: Path, folder: Path) -> list[str]:
    return [str(binary), "match", str(folder / "bank.csv"), str(folder / "ledger.csv"), "--json"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=Path("target/release/counterfoil"))
    parser.add_argument("--lines", type=int, default=3_000, help="lines at the bank")
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12, 13])
    args = parser.parse_args()
    is_short = False
    for name, make_style in STYLES.items():
        found, groups = [], 0
        for seed in args.seeds:
            style = make_style(Random(seed))
            books = generate(style, args.lines)
            with tempfile.TemporaryDirectory() as folder:
                write(books, style, Path(folder))
                output = subprocess.check_output(command(args.binary, Path(folder)))
            found += outcomes(books, output)
            groups += len(books.truth)
        for level, (least_rate, least_precision) in TARGETS.items():
            rate, precision = rates(found, groups, level)
            misses = rate < least_rate or precision < least_precision
            is_short |= misses
            note = "  below target" if misses else ""
            print(f"{name:8} {level:8} {rate:.2%} of groups at {precision:.2%} precision{note}")
    sys.exit(is_short)


if __name__ == "__main__":
    main()
