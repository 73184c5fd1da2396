"""The paper's pipeline on a log in the simulator's default dialect. Usage: pipeline.py MODEL LOG

It takes each opening with its station's lines 15 s either side, and segments only those, each text once. It does less
than gridtail: one fixed format, no lexicon, no rules, and no parting of simultaneous faults.
"""

import json
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cache

import labels
from one_event import Network

WINDOW = timedelta(seconds=15)
# The paper's longest event.
MOST_LINES = 137
STAMP = len("2024-01-01 00:00:00.000")
OPENING = "开关 分闸\n".encode()


def shifted(line: bytes, by: timedelta) -> bytes:
    """Stamps sort as text, so only an opening's is ever parsed."""
    return (datetime.fromisoformat(line[:STAMP].decode()) + by).isoformat(" ", "milliseconds").encode()


def windows(path: str) -> Iterator[list[bytes]]:
    recent: defaultdict[bytes, deque[bytes]] = defaultdict(lambda: deque(maxlen=MOST_LINES))
    open_windows: dict[bytes, tuple[bytes, list[bytes]]] = {}
    with open(path, "rb") as log:
        for line in log:
            station = line.split(b" ", 3)[2]
            recent[station].append(line)
            if station in open_windows:
                end, lines = open_windows[station]
                if line <= end:
                    lines.append(line)
                    continue
                yield open_windows.pop(station)[1]
            if line.endswith(OPENING):
                start = shifted(line, -WINDOW)
                open_windows[station] = shifted(line, WINDOW), [past for past in recent[station] if past >= start]
    yield from (lines for _, lines in open_windows.values())


def main() -> None:
    model, log = sys.argv[1:]
    labels.load_dictionary()
    network = Network(model)
    vector = cache(lambda text: network.vector(text.decode()))
    for lines in windows(log):
        rows = [line.rstrip().split(b" ", 3) for line in lines]
        kind = network.classify([vector(row[3]) for row in rows])
        event = {"station": rows[0][2].decode(), "type": kind, "alarms": [line.decode() for line in lines]}
        print(json.dumps(event, ensure_ascii=False))


if __name__ == "__main__":
    main()
