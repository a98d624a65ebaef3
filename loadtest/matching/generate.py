"""Writes bank.csv, ledger.csv and truth.csv for a fictional firm."""

import argparse
import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from random import Random

from books import Books, Style
from stories import Firm
from styles import STYLES


def generate(style: Style, lines: int) -> Books:
    return numbered(Firm(style, lines).trade(lines), style.random)


def numbered(books: Books, random: Random) -> Books:
    """Orders each side by date alone, so that neither ids nor rows give a match away."""
    for prefix, lines in (("B", books.bank), ("L", books.ledger)):
        random.shuffle(lines)
        lines.sort(key=lambda line: line.day)
        for at, line in enumerate(lines, 1):
            line.id = f"{prefix}{at}"
    return books


def write(books: Books, style: Style, folder: Path) -> None:
    def table(name: str, header: Sequence[str], rows: Iterable[Sequence[str]], mark: str) -> None:
        with (folder / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, delimiter=mark)
            writer.writerow(header)
            writer.writerows(rows)

    folder.mkdir(parents=True, exist_ok=True)
    table("bank.csv", style.bank_header, map(style.bank_row, books.bank), style.delimiter)
    table("ledger.csv", style.ledger_header, map(style.ledger_row, books.ledger), style.delimiter)
    truth = (
        (group.kind, *(" ".join(line.id for line in side) for side in (group.bank, group.ledger)))
        for group in books.truth
    )
    table("truth.csv", ("kind", "bank", "ledger"), truth, ",")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("style", choices=STYLES)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--lines", type=int, default=3_000, help="lines at the bank")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    style = STYLES[args.style](Random(args.seed))
    write(generate(style, args.lines), style, args.folder)


if __name__ == "__main__":
    main()
