"""A simulated month at speed through `gridtail serve`, with rotation, consoles coming and going, labels and retraining.

It fails unless the store ends with the simulator's lines and the events of `classify`, and the service stays flat.
"""

import fcntl
import itertools
import os
import pty
import select
import shutil
import struct
import subprocess
import termios
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from harness import ENVIRONMENT, WORK, Bench, once, table

DAYS = 30
LINES_A_WRITE = 200
LABELS_A_DAY = 5
RETRAIN_EVERY = 7
PATIENCE_S = 120
MOST_GROWTH = 1.1


def wait_for(what: str, condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(0.05)


class Console:
    """The real console in a pseudo-terminal, with nobody looking."""

    def __init__(self, bench: Bench) -> None:
        self.screen, terminal = pty.openpty()
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 140, 0, 0))
        self.process = subprocess.Popen(
            bench.command(), stdin=terminal, stdout=terminal, stderr=terminal, env=ENVIRONMENT, start_new_session=True
        )
        os.close(terminal)
        wait_for("a console's first frame", lambda: b"Monitor" in self.drawn())

    def drawn(self) -> bytes:
        return os.read(self.screen, 1 << 20) if select.select([self.screen], [], [], 0)[0] else b""

    def press(self, key: str) -> None:
        os.write(self.screen, key.encode())
        self.drawn()

    def leave(self, is_killed: bool) -> None:
        if is_killed:
            self.process.kill()
        os.close(self.screen)
        self.process.wait(PATIENCE_S)


def vitals(process: int) -> tuple[int, int, int, int]:
    """Resident megabytes, open files, threads, and the most megabytes so far."""
    folder = Path("/proc") / str(process)
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    resident, peak = (int(status[field].split()[0]) // 1024 for field in ("VmRSS", "VmHWM"))
    return resident, len(list((folder / "fd").iterdir())), int(status["Threads"]), peak


def play_day(bench: Bench, day: int, lines: list[bytes], live: Path) -> None:
    console = Console(bench)
    with live.open("ab", buffering=0) as log:
        for start, key in zip(range(0, len(lines), LINES_A_WRITE), itertools.cycle("1j2j3j4j5j6j")):
            log.write(b"".join(lines[start : start + LINES_A_WRITE]))
            console.press(key)
            time.sleep(0.003)
    console.leave(is_killed=day % 2 == 0)


def rotate(day: int, live: Path) -> None:
    """By renaming and by copytruncate in turn. Only the last three are kept."""
    old = live.with_suffix(f".log.{day}")
    if day % 2:
        live.rename(old)
    else:
        shutil.copy(live, old)
    live.write_bytes(b"")
    live.with_suffix(f".log.{day - 3}").unlink(missing_ok=True)


def serve_month(bench: Bench, lines: list[bytes], live: Path, service: int) -> list[tuple[int, ...]]:
    readings: list[tuple[int, ...]] = []
    written = 0

    def is_stored() -> bool:
        return bench.json("status")[0]["alarms"] >= written

    for day in range(1, DAYS + 1):
        today = lines[written : len(lines) * day // DAYS]
        play_day(bench, day, today, live)
        written += len(today)
        # A rename may come at any time; lines not yet read when a file is truncated are nobody's to find.
        if day % 2 == 0:
            wait_for(f"day {day}'s lines", is_stored)
        rotate(day, live)
        wait_for(f"day {day}'s lines", is_stored)
        readings.append((day, written, *vitals(service)))
        for event in bench.json("events", "--faults", "--newest-first", f"--limit={LABELS_A_DAY}"):
            once(bench.command("label", event["id"], event["type"]))
        if day % RETRAIN_EVERY == 0:
            once(bench.command("train"))
    return readings


def soak(bench: Bench) -> None:
    bench.empty_store()
    folder = WORK / "soak"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    month, answers, live = (folder / name for name in ("month.txt", "answers.jsonl", "alarms.log"))
    once(bench.command("simulate", f"--days={DAYS}", "--mix=field", "-o", month, "--answers", answers))
    lines = month.read_bytes().splitlines(keepends=True)
    expected = {event["id"] for event in bench.json("classify", month)}
    live.touch()
    with subprocess.Popen(bench.command("serve", live), env=ENVIRONMENT, stderr=subprocess.DEVNULL) as service:
        try:
            wait_for("the service", lambda: any(path.is_socket() for path in (WORK / "store").glob("*")))
            readings = serve_month(bench, lines, live, service.pid)
            status, stored = bench.json("status")[0], {event["id"] for event in bench.json("events")}
            events = subprocess.run(bench.command("events", "--json"), capture_output=True, env=ENVIRONMENT).stdout
        finally:
            service.terminate()
    shown = [[f"{value:,}" for value in reading] for reading in readings if reading[0] % 5 == 0 or reading[0] == 1]
    table("A month's soak", ["Day", "Lines", "Resident MB", "Open files", "Threads", "Peak MB"], shown)
    score = subprocess.run(bench.command("simulate", "--score", answers), input=events, capture_output=True, check=True)
    print(f"\n{status['alarms']:,} lines, {len(stored):,} events, {status['labels']} labels")
    print(score.stdout.decode().splitlines()[-1])

    # Caches fill, and the first retraining runs, in the first ten days. Threads and files come and go by a few.
    middle, last = readings[DAYS // 3 : 2 * DAYS // 3], readings[2 * DAYS // 3 :]
    faults = [
        f"{name} grew"
        for column, name in enumerate(["memory", "open files", "threads"], 2)
        if median(day[column] for day in last) > MOST_GROWTH * median(day[column] for day in middle) + 2
    ]
    if (status["alarms"], status["unparsed"]) != (len(lines), 0):
        faults.append(f"the simulator wrote {len(lines):,} lines")
    if stored != expected:
        faults.append(f"{len(stored - expected)} events are extra and {len(expected - stored)} missing")
    if faults:
        raise SystemExit("the soak failed: " + "; ".join(faults))
