"""Starts the baseline and Counterfoil in turn, on one throwaway Postgres."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from measure import Server

BASELINE = Path(__file__).with_name("baseline")


@dataclass(frozen=True)
class Dev:
    binary: Path
    data_dir: Path
    url: str
    database_url: str
    pids: dict[str, int]

    @property
    def services(self) -> list[int]:
        return [pid for name, pid in self.pids.items() if name not in ("postgres", "nats")]


def psql(url: str, *arguments: str) -> str:
    command = ["psql", url, "-XqAt", "-v", "ON_ERROR_STOP=1", *arguments]
    return subprocess.check_output(command, text=True).strip()


@contextlib.contextmanager
def running(command: list[str], ready: Callable[[], bool], **env: str) -> Iterator[int]:
    process = subprocess.Popen(
        command, env=os.environ | env, stdout=subprocess.DEVNULL, start_new_session=True
    )
    try:
        while not ready():
            if process.poll() is not None:
                raise SystemExit(f"{command[0]} exited with {process.returncode}")
            time.sleep(0.1)
        yield process.pid
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


@contextlib.contextmanager
def dev(binary: Path, data_dir: Path) -> Iterator[Dev]:
    manifest = data_dir / "dev.json"
    command = [str(binary), "dev", "--split", "--port", "0", "--data-dir", str(data_dir)]
    with running(command, manifest.exists):
        found = json.loads(manifest.read_text())
        yield Dev(binary, data_dir, found["url"], found["database_url"], found["pids"])


def counterfoil(stack: Dev) -> Server:
    tokens = stack.data_dir / "tokens"
    seed = ["loadtest", "seed", "--data-dir", str(stack.data_dir), "--out", str(tokens)]
    subprocess.run([stack.binary, *seed], check=True, stdout=subprocess.DEVNULL)
    psql(stack.database_url, "-c", "vacuum analyze", "-c", "checkpoint")
    count = "select count(*) from audit.details where kind = 'call' and outcome = 'ok'"
    return Server(
        port=urlsplit(stack.url).port or 80,
        tokens=tokens,
        own_pids=stack.services,
        store_pids=[stack.pids["postgres"], stack.pids["nats"]],
        audited_calls=lambda: int(psql(stack.database_url, "-c", count)),
    )


@contextlib.contextmanager
def baseline(stack: Dev) -> Iterator[Server]:
    """Our own services are paused meanwhile, so that they take nothing from it."""
    if not (BASELINE / "node_modules").exists():
        subprocess.run(["npm", "ci", "--no-audit", "--no-fund"], cwd=BASELINE, check=True)
    admin = urlsplit(stack.database_url)._replace(path="/baseline")
    password = os.urandom(16).hex()
    app = admin._replace(netloc=f"app:{password}@127.0.0.1:{admin.port}").geturl()
    psql(stack.database_url, "-c", "create database baseline")
    scripts = ["-f", str(BASELINE / "schema.sql"), "-f", str(BASELINE / "seed.sql")]
    psql(
        admin.geturl(), *scripts, "-c", f"alter role app password '{password}'", "-c", "checkpoint"
    )
    tokens = stack.data_dir / "baseline-tokens"
    tokens.write_text("".join(f"bench-token-{person}\n" for person in range(1, 1001)))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def listening() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def audited_calls() -> int:
        return int(psql(admin.geturl(), "-c", "select count(*) from audit where outcome = 'ok'"))

    command = ["node", str(BASELINE / "v2.mjs")]
    with contextlib.ExitStack() as undo:
        undo.callback(psql, stack.database_url, "-c", "drop database baseline with (force)")
        for pid in stack.services:
            os.kill(pid, signal.SIGSTOP)
            undo.callback(os.kill, pid, signal.SIGCONT)
        node = running(command, listening, PORT=str(port), DATABASE_URL=app, NODE_ENV="production")
        yield Server(
            port, tokens, [undo.enter_context(node)], [stack.pids["postgres"]], audited_calls
        )
