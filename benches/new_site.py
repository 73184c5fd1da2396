"""Self-learning on dialects in house jargon, with the simulator's answers standing in for an operator.

Usage: new_site.py GRIDTAIL [review|noise]... [DIALECT.toml]...
"""

import json
import random
import re
import subprocess
import sys
import tempfile
import time
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Any

from harness import BENCHES, Json, table
from learning import percent

DECISIONS = 50
BUILT_IN = sorted((BENCHES.parent / "assets" / "dialects").glob("strange*.toml"), key=lambda path: path.stem)
STRANGE = sorted(BENCHES.glob("strange/blind/*.toml")) + BUILT_IN + sorted(BENCHES.glob("strange/tuned/*.toml"))
# What an operator would call each of the simulator's signals. The rest are abnormal states.
ROLES = {
    "protection": "trip pole-trip",
    "overcurrent": "overcurrent earth-overcurrent station-transformer tie-protection",
    "distance": "distance",
    "differential": "line-differential transformer-differential reactor",
    "reclose": "reclose",
    "accelerated": "accelerate",
    "bus-protection": "bus-differential",
    "breaker-failure": "breaker-failure",
    "backup": "high-backup low-backup",
    "gas": "gas",
    "tap-changer-gas": "tap-gas",
    "other-protection": "cooler-trip pole-discrepancy remote-trip",
    "unbalance": "capacitor",
    "undervoltage": "undervoltage",
    "scheme": "load-shedding feeder-shedding",
    "auto-transfer": "auto-transfer",
    "earth": "bus-earth feeder-earth",
    "trip-flag": "bay-flag station-flag",
    "pickup": "pickup start-breaker-failure",
    "command": "remote-control voltage-control",
    "notice": "reclose-ready",
    "reclose-blocked": "reclose-blocked",
    "light-gas": "light-gas",
    "mechanism": "spring motor",
    "control-circuit": "control-circuit",
    "recorder": "recorder",
    "voltage-loss": "voltage-loss",
}


class Site:
    def __init__(self, folder: str, dialect: Path) -> None:
        self.folder, self.dialect = Path(folder), dialect
        # As its administrator would, for dates such as 01/02/2024.
        date = tomllib.loads(dialect.read_text(encoding="utf-8"))["format"]["date"]
        self.dates = [f"--day-first={str(date.startswith('%d')).lower()}"] if re.match("%[dm].%[dm]", date) else []

    def run(self, *arguments: str | Path) -> list[Any]:
        command = [sys.argv[1], "--json", "--data-dir", self.folder / "data", *arguments]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return [json.loads(line) for line in output.splitlines()]

    def import_history(self) -> list[Json]:
        """Gives the simulator's answers."""
        log, truth = self.folder / "history.log", self.folder / "answers.jsonl"
        noise = ["--lost-accompanying=0.25", "--shared=0.167", "--background=50"]
        self.run("simulate", "--dialect", self.dialect, "--faults=1500", *noise, "-o", log, "--answers", truth)
        self.run("import", "alarms", *self.dates, log)
        return [json.loads(line) for line in truth.read_text(encoding="utf-8").splitlines()]

    def scores(self) -> list[str]:
        """On logs of other cities than the history's, with no correction memory."""
        strange = self.run("eval", "--dialect", self.dialect, "--faults=2000", "--seed=2")[0]
        simulated = self.run("eval", "--simulated", "--faults=200")
        others = [score for score in simulated if not score["dialect"].startswith("strange")]
        means = [sum(score[key] for score in others) / len(others) for key in ("accuracy", "network_accuracy")]
        wrong = " / ".join(str(strange[key]) for key in ("false_faults", "missed", "hidden"))
        return [percent(strange["accuracy"]), percent(strange["network_accuracy"]), wrong, *map(percent, means)]

    def train(self) -> str:
        started = time.perf_counter()
        report = self.run("train")[0]
        outcome = "passed" if report["passed"] else f"refused: {report['objections']}"
        return f"{report['samples']} samples, {time.perf_counter() - started:.1f} s, {outcome}"


def role_of(wording: str, dialect: Path) -> str:
    """By the signal whose pattern, without its slots, makes up most of the wording."""

    def plain(text: str) -> str:
        return re.sub(r"[\W_]", "", text.lower().replace("号", ""))

    matches = []
    for signal, patterns in tomllib.loads(dialect.read_text(encoding="utf-8"))["signals"].items():
        for pattern in patterns.split("|"):
            pieces = [plain(piece) for piece in re.split(r"{[a-z-]+}(?:kv)?", pattern.lower())]
            if any(pieces) and all(piece in plain(wording) for piece in pieces):
                matches.append((sum(map(len, pieces)), signal))
    signal = max(matches, default=(0, ""))[1]
    return next((role for role, signals in ROLES.items() if signal in signals.split()), "abnormal")


def answer_for(event: Json, answers: list[Json]) -> str | None:
    wall = datetime.fromisoformat(event["time"]).replace(tzinfo=None)
    for answer in answers:
        is_there = answer["station"].endswith(event["station"]) and set(answer["breakers"]) & set(event["breakers"])
        if is_there and abs(datetime.fromisoformat(answer["time"]) - wall).total_seconds() < 20:
            return str(answer["type"])
    return None


def decide(site: Site, answers: list[Json], lessons: int, slips: int) -> None:
    """Works from the top of the queue: explains the first unknown wording that it shows, and then settles groups."""
    for _ in range(lessons):
        wordings = [wording for group in site.run("review") for wording in group["unknown_wordings"]]
        for wording in wordings[:1]:
            site.run("teach", wording, role_of(wording, site.dialect))
    known = [(group["id"], kind) for group in site.run("review") if (kind := answer_for(group, answers))]
    known, chance = known[: DECISIONS - lessons], random.Random(1)
    faults = sorted({kind for _, kind in known} - {"switching", "maintenance-test"})
    wrong = chance.sample(known, slips)
    for event, kind in known:
        site.run(
            "review", event, chance.choice([it for it in faults if it != kind]) if (event, kind) in wrong else kind
        )


HEADING = ["", "Right", "by the network", "False / missed / no fault", "Other dialects", "by the network", "Retraining"]


def review(dialect: Path) -> None:
    rows: list[list[str]] = []
    for lessons, slips in [(0, 0), (0, 3), (30, 0)]:
        with tempfile.TemporaryDirectory() as folder:
            site = Site(folder, dialect)
            answers = site.import_history()
            if not rows:
                rows.append(["Shipped model", *site.scores(), ""])
            decide(site, answers, lessons, slips)
            outcome = site.train()
            rows.append([f"{lessons} wordings, {DECISIONS - lessons} groups, {slips} wrong", *site.scores(), outcome])
    table(f"{dialect.stem}: {DECISIONS} decisions and a retrain", HEADING, rows)


def noise(dialect: Path) -> None:
    rows = []
    for samples, wrong, has_history in [(100, 0.0, True), (2000, 0.0, True), (2000, 0.05, True), (2000, 0.0, False)]:
        with tempfile.TemporaryDirectory() as folder:
            site, chance = Site(folder, dialect), random.Random(1)
            if has_history:
                site.import_history()
            labels = site.run("model", "samples", "--dialect", dialect, "--mix=paper", f"--events={samples}")
            types = sorted({label["type"] for label in labels})
            for label in chance.sample(labels, round(wrong * len(labels))):
                label["type"] = chance.choice([kind for kind in types if kind != label["type"]])
            (site.folder / "labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
            site.run("import", "labels", site.folder / "labels.jsonl")
            outcome = site.train()
            rows.append([f"{wrong:.0%} wrong{'' if has_history else ', no history'}", *site.scores(), outcome])
    table(f"{dialect.stem}: a library of labels, with no wording explained", HEADING, rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (review, noise)}
    dialects = [Path(name) for name in sys.argv[2:] if name.endswith(".toml")]
    for name in [name for name in sys.argv[2:] if not name.endswith(".toml")] or parts:
        for dialect in dialects or (STRANGE if name == "review" else BUILT_IN[:1]):
            parts[name](dialect)
