"""Times gridtail beside its peers on simulated logs, and prints the tables of docs/figures.md.

It needs Python 3.11 and micromamba. The peers and inputs are kept in $GRIDTAIL_BENCH (about 12 GB).
"""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import chat
import soak
import speed
from harness import BENCHES, PYTHON, TOOLS, WORK, Bench


def install_peers() -> None:
    requirements, installed = BENCHES / "requirements.txt", WORK / "venv" / "requirements.txt"
    if not installed.exists() or installed.read_text() != requirements.read_text():
        subprocess.run([sys.executable, "-m", "venv", WORK / "venv"], check=True)
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
        shutil.copy(requirements, installed)
    if not all((TOOLS / name).exists() for name in ("lnav", "rg")):
        if not shutil.which("micromamba"):
            sys.exit(f"install micromamba, or put lnav and rg in {TOOLS}")
        create = ["micromamba", "create", "--quiet", "--yes", "--prefix", str(TOOLS.parent), "--channel", "conda-forge"]
        subprocess.run([*create, "lnav=0.13", "ripgrep"], check=True)


def build() -> Path:
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=BENCHES.parent, check=True)
    return BENCHES.parent / os.environ.get("CARGO_TARGET_DIR", "target") / "release" / "gridtail"


def learning(bench: Bench) -> None:
    subprocess.run([PYTHON, BENCHES / "learning.py", bench.binary], check=True)


def new_site(bench: Bench) -> None:
    subprocess.run([PYTHON, BENCHES / "new_site.py", bench.binary], check=True)


def live(bench: Bench) -> None:
    """Following a log, the console's keys and the graph's queries. These are Rust, so cargo builds them."""
    environment = os.environ | {"GRIDTAIL_BINARY": str(bench.binary)}
    command = ["cargo", "bench", "--locked", "--bench=engine", "--bench=console", "--bench=graph"]
    subprocess.run(command, cwd=BENCHES.parent, env=environment, check=True)


USUAL: dict[str, Callable[[Bench], None]] = {
    "classify": speed.classify,
    "formats": speed.formats,
    "store": speed.store,
    "commands": speed.commands,
    "spool": speed.spool,
    "answers": chat.answers,
    "alice": chat.alice,
    "live": live,
    "learning": learning,
    "new-site": new_site,
}
PARTS = USUAL | {"province": speed.province, "soak": soak.soak}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; the last two only if named")
    parser.add_argument("--binary", type=Path, help="time this gridtail, and build none")
    parser.add_argument("--lines", type=int, nargs="+", default=[20, 1_000_000, 14_000_000], help="the logs' sizes")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part named {', '.join(unknown)}")
    WORK.mkdir(parents=True, exist_ok=True)
    install_peers()
    bench = Bench((options.binary or build()).resolve(), options.lines)
    for part in options.parts or USUAL:
        PARTS[part](bench)


if __name__ == "__main__":
    main()
