"""Loads a server on loopback with wrk, and checks every reply and every audit record."""

import contextlib
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path

PROTOCOL = "2025-11-25"
TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")


@dataclass(frozen=True)
class Server:
    port: int
    tokens: Path
    own_pids: list[int]
    """Roots of the process trees that count as the server's memory."""
    store_pids: list[int]
    """Postgres and NATS, which count towards its CPU."""
    audited_calls: Callable[[], int]


@dataclass(frozen=True)
class Figures:
    calls_a_second: float
    p50_ms: float
    p99_ms: float
    cpu_us: float
    pss_mb: float


def cpu_seconds(roots: list[int]) -> dict[int, float]:
    """For these processes and their descendants, with the children that they have reaped."""
    stats: dict[int, list[str]] = {}
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            stats[int(path.parent.name)] = path.read_text().rpartition(")")[2].split()
    pids = list(roots)
    for pid in pids:
        pids += [child for child, stat in stats.items() if int(stat[1]) == pid]
    return {pid: sum(map(int, stats[pid][11:15])) / TICKS_A_SECOND for pid in pids}


def pss_mb(roots: list[int]) -> float:
    rollups = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in cpu_seconds(roots))
    return sum(int(rollup.split("Pss:")[1].split()[0]) for rollup in rollups) / 1024


def run_once(server: Server, workload: str, connections: int, seconds: int) -> Figures:
    pids = server.own_pids + server.store_pids
    audited = server.audited_calls()
    cpu = sum(cpu_seconds(pids).values())
    script = Path(__file__).with_name("load.lua")
    load = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "--timeout=10s", "-s", str(script)]
    target = [f"http://127.0.0.1:{server.port}/mcp", "--", workload, PROTOCOL, str(server.tokens)]
    run = json.loads(subprocess.check_output(load + target, text=True).splitlines()[-1])
    # Calls in flight when wrk stops still get their records, and the relay still has to send them.
    time.sleep(0.5)
    cpu = sum(cpu_seconds(pids).values()) - cpu
    unanswered = server.audited_calls() - audited - run["ok"]
    if run["bad"] or not run["ok"] or not 0 <= unanswered <= connections:
        raise SystemExit(f"replies and audit records disagree by {unanswered}, or failed: {run}")
    return Figures(
        calls_a_second=run["ok"] / run["seconds"],
        p50_ms=run["p50_ms"],
        p99_ms=run["p99_ms"],
        cpu_us=cpu * 1e6 / run["ok"],
        pss_mb=pss_mb(server.own_pids),
    )


def measure(server: Server, workload: str, runs: int, seconds: int) -> dict[int, Figures]:
    """Medians at 64 connections and at one, after a warm-up."""
    run_once(server, workload, 64, 8)

    def median(connections: int) -> Figures:
        each = [run_once(server, workload, connections, seconds) for _ in range(runs)]
        names = (field.name for field in fields(Figures))
        return Figures(*(statistics.median(getattr(run, name) for run in each) for name in names))

    return {connections: median(connections) for connections in (64, 1)}
