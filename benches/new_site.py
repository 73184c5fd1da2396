"""Self-learning on the dialect `strange`, with the simulator's answers standing in for an operator.

Usage: new_site.py GRIDTAIL [review|noise]...
"""

import json
import random
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
from datetime import datetime
from pathlib import Path
from typing import Any

from harness import Json, table
from learning import percent

DECISIONS = 50
DIALECT = Path(__file__).parents[1] / "assets" / "dialects" / "strange.toml"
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
    "scheme": "load-shedding",
    "auto-transfer": "auto-transfer",
    "earth": "bus-earth",
    "trip-flag": "bay-flag station-flag",
    "pickup": "pickup",
    "reclose-blocked": "reclose-blocked",
    "light-gas": "light-gas",
    "mechanism": "spring motor",
    "control-circuit": "control-circuit",
    "recorder": "recorder",
    "voltage-loss": "voltage-loss",
}


class Site:
    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def run(self, *arguments: str | Path) -> list[Any]:
        command = [sys.argv[1], "--json", "--data-dir", self.folder / "data", *arguments]
        output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        return [json.loads(line) for line in output.splitlines()]

    def scores(self) -> list[str]:
        """On logs of other cities than the history's, with no correction memory."""
        strange = self.run("eval", "--dialect=strange", "--faults=2000", "--seed=2")[0]
        others = [score for score in self.run("eval", "--simulated", "--faults=300") if score["dialect"] != "strange"]
        means = [sum(score[key] for score in others) / len(others) for key in ("accuracy", "network_accuracy")]
        return [percent(share) for share in [strange["accuracy"], strange["network_accuracy"], *means]]

    def train(self) -> str:
        started = time.perf_counter()
        report = self.run("train")[0]
        outcome = "passed" if report["passed"] else f"refused: {report['objections']}"
        return f"{report['samples']} samples, {time.perf_counter() - started:.1f} s, {outcome}"


def role_of(wording: str) -> str:
    signals = tomllib.loads(DIALECT.read_text(encoding="utf-8"))["signals"]
    endings = [(text.split("}")[-1], signal) for signal, texts in signals.items() for text in texts.split("|")]
    matches = [(len(ending), signal) for ending, signal in endings if ending and ending in wording or wording in ending]
    signal = max(matches, default=(0, ""))[1]
    return next((role for role, signals in ROLES.items() if signal in signals.split()), "abnormal")


def answer_for(event: Json, answers: list[Json]) -> str | None:
    wall = datetime.fromisoformat(event["time"]).replace(tzinfo=None)
    for answer in answers:
        is_there = answer["station"] == event["station"] and set(answer["breakers"]) & set(event["breakers"])
        if is_there and abs(datetime.fromisoformat(answer["time"]) - wall).total_seconds() < 20:
            return str(answer["type"])
    return None


def decide(site: Site, answers: list[Json], lessons: int) -> None:
    """Explains the wordings that are in most of the queue's events, and then settles groups from the top."""
    for _ in range(lessons):
        counts: Counter[str] = Counter()
        for group in site.run("review"):
            counts.update(dict.fromkeys(group["unknown_wordings"], group["events"]))
        for wording, _ in counts.most_common(1):
            site.run("teach", wording, role_of(wording))
    known = [(group["id"], kind) for group in site.run("review") if (kind := answer_for(group, answers))]
    for event, kind in known[: DECISIONS - lessons]:
        site.run("review", event, kind)


HEADING = ["", "Strange", "by the network", "Other dialects", "by the network", "Retraining"]


def review() -> None:
    rows: list[list[str]] = []
    for lessons in (30, 15, 0):
        with tempfile.TemporaryDirectory() as folder:
            site = Site(folder)
            log, truth = site.folder / "history.log", site.folder / "answers.jsonl"
            noise = ["--lost-accompanying=0.25", "--shared=0.167", "--background=50"]
            site.run("simulate", "--dialect=strange", "--faults=1500", *noise, "-o", log, "--answers", truth)
            site.run("import", "alarms", log)
            if not rows:
                rows.append(["Shipped model", *site.scores(), ""])
            decide(site, [json.loads(line) for line in truth.read_text(encoding="utf-8").splitlines()], lessons)
            outcome = site.train()
            rows.append([f"{lessons} wordings, {DECISIONS - lessons} groups", *site.scores(), outcome])
    table(f"{DECISIONS} decisions and a retrain", HEADING, rows)


def noise() -> None:
    rows = []
    for samples, wrong in [(100, 0.0), (2000, 0.0), (2000, 0.05)]:
        with tempfile.TemporaryDirectory() as folder:
            site, chance = Site(folder), random.Random(1)
            labels = site.run("model", "samples", "--dialect=strange", "--mix=paper", f"--events={samples}")
            types = sorted({label["type"] for label in labels})
            for label in chance.sample(labels, round(wrong * len(labels))):
                label["type"] = chance.choice([kind for kind in types if kind != label["type"]])
            (site.folder / "labels.jsonl").write_text("\n".join(map(json.dumps, labels)))
            site.run("import", "labels", site.folder / "labels.jsonl")
            outcome = site.train()
            rows.append([f"{wrong:.0%} wrong", *site.scores(), outcome])
    table("A library of labels, with no wording explained", HEADING, rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (review, noise)}
    for name in sys.argv[2:] or parts:
        parts[name]()
