"""Writes a seeded CSV bank statement of any length."""

import argparse
import csv
import random
from datetime import date, timedelta
from pathlib import Path

LAYOUTS = ("plain", "german")
NAMES = ("Oak & Ash Ltd", "Müller, Söhne KG", "Café Lumière", "Harbour Freight Lines", "Elm Dental")
PURPOSES = ("Invoice", "Card payment", "Direct debit for order", "Balance due on contract")
DAYS = 365


def write_statement(path: Path, lines: int, layout: str, seed: int) -> int:
    """Returns the sum of the lines, in cents."""
    rng = random.Random(seed)
    german = layout == "german"
    first = date(2026, 1, 1)
    days = [f"{first + timedelta(n):{'%d.%m.%Y' if german else '%Y-%m-%d'}}" for n in range(DAYS)]
    marks = str.maketrans(",.", ".,")

    def money(cents: int) -> str:
        whole, part = divmod(abs(cents), 100)
        sign = "-" if cents < 0 else ""
        if german:
            return f"{sign}{whole:,}.{part:02}".translate(marks)
        return f"{sign}{whole}.{part:02}"

    total = 0
    with path.open("w", encoding="cp1252" if german else "utf-8", newline="") as file:
        if german:
            rows = csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL)
            rows.writerow(["Kontonummer:", "DE00123456780000000001"])
            header = "Buchungstag,Empfänger,Referenz,Verwendungszweck,Soll,Haben,Saldo,Währung"
        else:
            rows = csv.writer(file, lineterminator="\n")
            header = "Date,Counterparty,Reference,Description,Amount,Balance,Currency"
        rows.writerow(header.split(","))
        for line in range(lines):
            cents = rng.randint(-500_000, 500_000)
            total += cents
            split = [money(-cents), ""] if cents < 0 else ["", money(cents)]
            rows.writerow(
                [
                    days[line * DAYS // lines],
                    rng.choice(NAMES),
                    f"INV-{line:08}",
                    f"{rng.choice(PURPOSES)} {rng.randrange(10**6)}",
                    *(split if german else [money(cents)]),
                    money(total),
                    "EUR",
                ]
            )
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--layout", choices=LAYOUTS, default="plain")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    write_statement(args.file, args.lines, args.layout, args.seed)


if __name__ == "__main__":
    main()
