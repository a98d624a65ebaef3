#!/usr/bin/env python3
"""Times `counterfoil import` on a CSV statement, a tenth of it, and the same file again.

Needs Linux and a release build. It starts a throwaway `dev --split` on loopback.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LOADTEST = Path(__file__).resolve().parents[1]


def cpu_seconds(pid: int) -> float:
    """Of the process, the children that it has now, and those that have ended."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except FileNotFoundError:
        return 0
    own = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    return own + sum(cpu_seconds(int(child)) for child in children)


def peak_megabytes(pid: int) -> float:
    peak = re.findall(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())
    return int(peak[0]) / 1000


def measure(binary: Path, folder: Path, lines: int, seed: int) -> None:
    stack = json.loads((folder / "data/dev.json").read_text())
    pids = stack["pids"]
    remote = {
        "COUNTERFOIL_URL": stack["url"],
        "COUNTERFOIL_TOKEN": stack["tenants"][0]["api_token"],
    }
    print("| File | Seconds | Ratio | Postgres CPU seconds | Peak MB of recon, console and edge |")
    print("|---|--:|--:|--:|--:|")
    times = []
    for count, fate in [(lines // 10, "imported"), (lines, "imported"), (lines, "duplicate")]:
        file = folder / f"{count}.csv"
        if not file.exists():
            generate = [sys.executable, str(LOADTEST / "files/generate.py"), str(file)]
            subprocess.check_call([*generate, f"--lines={count}", f"--seed={seed}"])
        command = [
            str(binary),
            "import",
            "statement",
            str(file),
            f"--account=Benchmark account {count}",
        ]
        began, cpu = time.monotonic(), cpu_seconds(pids["postgres"])
        said = subprocess.check_output([*command, "--json"], env=os.environ | remote)
        times.append(time.monotonic() - began)
        cpu = cpu_seconds(pids["postgres"]) - cpu
        outcome = json.loads(said)["imports"][0]["outcome"]
        if outcome[fate] != count or outcome["warnings"]:
            raise SystemExit(f"expected {count} lines {fate} and no warning, but got {outcome}")
        peak = sum(peak_megabytes(pids[name]) for name in ("recon", "console", "edge"))
        figures = f"{times[-1]:.1f} | {times[-1] / times[0]:.1f}× | {cpu:.1f} | {peak:.0f}"
        print(f"| {count:,} lines, {fate} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    release = LOADTEST.parent / "target/release/counterfoil"
    parser.add_argument("--binary", type=Path, default=release)
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        command = [args.binary, "dev", "--split", "--port", "0", "--data-dir", data]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as dev:
            try:
                while not (data / "dev.json").exists():
                    if dev.poll() is not None:
                        raise SystemExit("dev did not start")
                    time.sleep(0.2)
                measure(args.binary, Path(scratch), args.lines, args.seed)
            finally:
                dev.terminate()


if __name__ == "__main__":
    main()
