"""What the benchmarks share: their folder, simulated inputs, a stopwatch and tables."""

import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

Json = dict[str, Any]
Command = Sequence[str | Path]

BENCHES = Path(__file__).resolve().parent
WORK = Path(os.environ.get("GRIDTAIL_BENCH", "/var/tmp/gridtail-bench")).resolve()
PYTHON = WORK / "venv" / "bin" / "python"
TOOLS = WORK / "tools" / "bin"
# Neither gridtail nor a peer may read the user's own settings.
ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "HOME": str(WORK),
    "GRIDTAIL_CONFIG": os.devnull,
    "LC_ALL": "C.UTF-8",
    "TZ": "Asia/Shanghai",
    "TERM": "xterm-256color",
}
MOST_RUNS, PATIENCE_S = 7, 2.0


@dataclass
class Timing:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{1000 * self.seconds:.0f} ms" if self.seconds < 1 else f"{self.seconds:.2f} s"

    def memory(self) -> str:
        return f"{self.megabytes:.0f} MB"

    def against(self, peer: "Timing") -> str:
        return f"{self} ({peer.seconds / self.seconds:.1f}x)"

    def beside(self, ours: "Timing") -> str:
        return f"{self} ({self.seconds / ours.seconds:.1f}x)"


def once(command: Command, stdin: IO[bytes] | None = None) -> Timing:
    """From start to exit. The results go to a file, as some tools do less when they write to /dev/null."""
    with tempfile.TemporaryFile(dir=WORK) as results, tempfile.TemporaryFile(dir=WORK) as errors:
        started = time.perf_counter()
        child = subprocess.Popen(
            command, stdin=stdin or subprocess.DEVNULL, stdout=results, stderr=errors, env=ENVIRONMENT
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            errors.seek(0)
            raise SystemExit(f"{' '.join(map(str, command))} failed: {errors.read().decode(errors='replace')}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def timed(command: Command) -> Timing:
    """The median of as many runs as fit in a couple of seconds."""
    runs = [once(command)]
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < PATIENCE_S:
        runs.append(once(command))
    return Timing(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs))


def table(title: str, heading: list[str], rows: list[list[str]]) -> None:
    print(f"\n{title}\n")
    for row in [heading, ["---"] * len(heading), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


@dataclass
class Bench:
    binary: Path
    sizes: list[int]

    def command(self, *arguments: str | Path) -> Command:
        return [self.binary, "--data-dir", WORK / "store", *arguments]

    def json(self, *arguments: str | Path) -> list[Json]:
        done = subprocess.run(self.command(*arguments, "--json"), check=True, stdout=subprocess.PIPE, env=ENVIRONMENT)
        return [json.loads(line) for line in done.stdout.splitlines()]

    @contextmanager
    def serving(self) -> Iterator[None]:
        with subprocess.Popen(self.command("serve"), stderr=subprocess.PIPE, env=ENVIRONMENT) as service:
            assert service.stderr
            service.stderr.readline()
            try:
                yield
            finally:
                service.terminate()

    def empty_store(self) -> None:
        shutil.rmtree(WORK / "store", ignore_errors=True)

    def log(self, lines: int, *options: str) -> Path:
        return self.simulated(f"--lines={lines}", *options)

    def simulated(self, *options: str) -> Path:
        """Written afresh, which also leaves it in the page cache for everyone alike."""
        path = WORK / "alarms.log"
        once(self.command("simulate", "--output", path, *options))
        os.sync()
        return path
