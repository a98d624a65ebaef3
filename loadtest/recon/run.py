#!/usr/bin/env python3
"""Times run_recon_pass, stored and audited, against the matcher alone on the same two files.

Needs a release build. It starts a throwaway `dev --split` on loopback.
"""

import argparse
import contextlib
import csv
import datetime
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ACCOUNT = "Benchmark"
SYLLABLES = ["al", "bor", "cen", "dal", "fir", "gan", "hol", "kes", "lor", "mar", "nor", "quay"]


def write_books(folder: Path, lines: int, seed: int) -> tuple[Path, Path]:
    """Of every 100 pairs, 10 have round amounts, 3 lose a fee and 3 have no partner."""
    rng = random.Random(seed)
    parties = [
        "".join(rng.choices(SYLLABLES, k=4)).title() + " Ltd" for _ in range(lines // 25 + 1)
    ]
    bank, ledger = [], []
    for number in range(lines):
        day = datetime.date(2026, 1, 1) + datetime.timedelta(rng.randrange(300))
        party, invoice, fate = rng.choice(parties), 100_000 + number, rng.randrange(100)
        cents = rng.randrange(1, 80) * 5_000 if fate < 10 else rng.randrange(5_000, 900_000)
        cents *= rng.choice([1, -1])
        paid = cents - 1_500 if 10 <= fate < 13 else cents
        narrative = f"SEPA {party.upper():.18} {invoice} TRN {rng.randrange(10**11, 10**12)}"
        if fate >= 97:
            paid, narrative = -rng.randrange(100, 5_000), "CARD FEE"
        ledger.append([str(day), f"{cents / 100:.2f}", "EUR", party, f"INV-{invoice}", "Invoice"])
        cleared = day + datetime.timedelta(rng.randrange(4))
        bank.append([str(cleared), f"{paid / 100:.2f}", "EUR", "", "", narrative])
    paths = folder / "bank.csv", folder / "ledger.csv"
    for path, rows in zip(paths, (bank, ledger), strict=True):
        with path.open("w", newline="") as file:
            header = ["date", "amount", "currency", "counterparty", "reference", "description"]
            csv.writer(file).writerows([header, *sorted(rows)])
    return paths


@contextlib.contextmanager
def dev(binary: Path, data: Path) -> Iterator[dict[str, Any]]:
    command = [str(binary), "dev", "--split", "--port", "0", "--data-dir", str(data)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while not (data / "dev.json").exists():
                if process.poll() is not None:
                    raise SystemExit("dev did not start")
                time.sleep(0.2)
            yield json.loads((data / "dev.json").read_text())
        finally:
            process.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    release = Path(__file__).resolve().parents[2] / "target/release/counterfoil"
    parser.add_argument("--binary", type=Path, default=release)
    parser.add_argument("--lines", type=int, default=100_000, help="on each side")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, dev(args.binary, Path(scratch, "data")) as stack:
        tenant = stack["tenants"][0]
        agent = next(it["token"] for it in tenant["people"] if it["role"] == "controller")

        def timed(token: str, *words: str | Path) -> tuple[float, str]:
            remote = {"COUNTERFOIL_URL": stack["url"], "COUNTERFOIL_TOKEN": token}
            began = time.monotonic()
            said = subprocess.check_output(
                [args.binary, *words], env=os.environ | remote, text=True
            )
            return time.monotonic() - began, said

        def call(tool: str, **arguments: str) -> tuple[float, Any]:
            words = "call", tool, json.dumps({"account": ACCOUNT} | arguments)
            total = 0.0
            while True:
                seconds, said = timed(agent, *words)
                total, reply = total + seconds, json.loads(said)
                if reply.get("status") != "running":
                    return total, reply

        files = write_books(Path(scratch), args.lines, args.seed)
        for kind, path in zip(("statement", "ledger"), files, strict=True):
            timed(tenant["api_token"], "import", kind, path, "--account", ACCOUNT)
        first, reply = call("run_recon_pass")
        alone, found = timed("", "match", *files, "--json")
        stored, expected = reply["totals"]["proposals"], len(json.loads(found)["matches"])
        if stored != expected or reply["pass"]["lines_read"] != 2 * args.lines:
            raise SystemExit(f"the pass stored {stored} matches, and the matcher finds {expected}")
        rows = [
            ("`counterfoil match`, storing nothing", alone),
            (f"`run_recon_pass`, storing {stored:,} proposals", first),
            ("The same call again", call("run_recon_pass")[0]),
            ("A new pass over unchanged books", call("run_recon_pass", request_id="again")[0]),
            ("`search_lines` for exceptions", call("search_lines", status="exception")[0]),
            ("`generate_close_summary`", call("generate_close_summary")[0]),
        ]

    print(f"| {args.lines:,} lines a side | Seconds | Ratio |\n|---|--:|--:|")
    for title, seconds in rows:
        print(f"| {title} | {seconds:.2f} | {seconds / alone:.1f}× |")


if __name__ == "__main__":
    main()
