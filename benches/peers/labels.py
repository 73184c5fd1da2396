"""Reads a file of labels, as `gridtail export labels` writes it, and segments it as the paper does.

As a script, labels.py LABELS OUTPUT writes the segmented lines.
"""

import json
import logging
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jieba

DICTIONARY = Path(__file__).parents[2] / "assets" / "dictionary" / "power.txt"


@dataclass
class Sample:
    type: str
    lines: list[str]


def read(path: Path) -> list[Sample]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Sample(row["type"], [f"{line['text']} {line['status']}" for line in row["alarms"]]) for row in rows]


def load_dictionary() -> None:
    """Gives jieba the power words that gridtail has."""
    jieba.setLogLevel(logging.ERROR)
    for line in DICTIONARY.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            for word in line.split():
                jieba.add_word(word)


def segment(line: str) -> list[str]:
    return [word for word in jieba.cut(line.lower()) if word.isalnum()]


segment_once = cache(segment)


def scores(truth: list[str], given: list[str]) -> dict[str, object]:
    """In the shape of the `network` part of `gridtail eval --json`."""
    pairs = list(zip(truth, given, strict=True))
    types = []
    for kind in sorted({*truth, *given}):
        right, events, found = pairs.count((kind, kind)), truth.count(kind), given.count(kind)
        types.append(
            {
                "type": kind,
                "events": events,
                "precision": right / found if found else None,
                "recall": right / events if events else None,
                "f1": 2 * right / (events + found),
            }
        )
    return {"accuracy": sum(a == b for a, b in pairs) / len(pairs), "types": types}


if __name__ == "__main__":
    load_dictionary()
    text = [" ".join(segment_once(line)) for sample in read(Path(sys.argv[1])) for line in sample.lines]
    Path(sys.argv[2]).write_text("\n".join(text), encoding="utf-8")
    print(json.dumps({"lines": len(text)}))
