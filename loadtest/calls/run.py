#!/usr/bin/env python3
"""Measures governed calls on Counterfoil and on ts-v2, a tuned server on the official SDK.

Needs Linux, a release build, wrk, psql and Node. Load goes only to loopback.
"""

import argparse
import tempfile
from pathlib import Path

import servers
from measure import measure

ROWS = [
    ("Governed calls a second", 64, "calls_a_second", ",.0f"),
    ("p99, ms", 64, "p99_ms", ".1f"),
    ("CPU for each call, with Postgres and NATS, µs", 64, "cpu_us", ".0f"),
    ("p50 at one connection, ms", 1, "p50_ms", ".2f"),
    ("Memory (PSS), MB", 64, "pss_mb", ".0f"),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    release = Path(__file__).resolve().parents[2] / "target/release/counterfoil"
    parser.add_argument("--binary", type=Path, default=release)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=int, default=10)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch, servers.dev(args.binary, Path(scratch)) as stack:
        with servers.baseline(stack) as server:
            theirs = measure(server, "quotes", args.runs, args.seconds)
        ours = measure(servers.counterfoil(stack), "quotes", args.runs, args.seconds)

    print("| Measure | ts-v2 | Counterfoil | Ratio |\n|---|--:|--:|--:|")
    for title, connections, name, style in ROWS:
        base, figure = getattr(theirs[connections], name), getattr(ours[connections], name)
        print(f"| {title} | {base:{style}} | {figure:{style}} | {figure / base:.2f}× |")


if __name__ == "__main__":
    main()
