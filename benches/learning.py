"""The paper's Tables 7 to 11, and training, Word2vec and one event beside their Python peers.

Usage: learning.py GRIDTAIL [tables|race|word2vec|event]...   (run it with the benchmarks' own Python)
Every event is simulated. Each run's result is kept in the work folder, so a stopped benchmark resumes.
"""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import harness
from harness import Json, table

PEERS = Path(__file__).parent / "peers"
WORK = harness.WORK / "learning"
EVENTS, TESTED = 13_554, 1_356
SEEN = "state-grid"
UNSEEN = ["held-metro", "held-plateau", "held-prairie", "held-river"]
NETWORKS = {"LSTM-CNN": "lstm-cnn", "Bi-LSTM": "bi-lstm", "LSTM": "lstm", "CNN": "cnn"}
BASELINES = {"SVM": "svm", "RF": "rf", "LR": "lr"}
PAPER_SIZE = ("--size", "paper", "--epochs", "3", "--rate", "0.002")
OUR_SIZE = ("--size", "small", "--epochs", "4")


def gridtail(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [sys.argv[1], "--data-dir", WORK / "data", *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True)


def peer(script: str, *arguments: str | Path) -> Json:
    command = [sys.executable, PEERS / script, *arguments]
    result: Json = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return result


def kept(name: str, run: Callable[[], Json]) -> Json:
    path = WORK / f"{name}.json"
    if not path.exists():
        path.write_text(json.dumps(run()))
    result: Json = json.loads(path.read_text())
    return result


def labels(name: str, dialects: list[str], events: int, seed: int) -> Path:
    """Exactly that many faults in the paper's mix. A few more are simulated, as the grouping loses some."""
    path = WORK / f"{name}.jsonl"
    if not path.exists():
        chosen = [f"--dialect={dialect}" for dialect in dialects]
        text = gridtail("model", "samples", "--mix=paper", f"--events={events * 21 // 20}", f"--seed={seed}", *chosen)
        path.write_text("".join(text.stdout.splitlines(keepends=True)[:events]), encoding="utf-8")
    return path


def training_set() -> Path:
    return labels("train", [SEEN], EVENTS - TESTED, 11)


def test_sets() -> list[Path]:
    return [labels("test", [SEEN], TESTED, 12), labels("unseen", UNSEEN, TESTED, 13)]


def score(model: Path, test: Path) -> Json:
    result: Json = json.loads(gridtail("eval", "--json", "--model", model, "--labels", test).stdout)
    return result


def ours(name: str, *options: str) -> Json:
    def run() -> Json:
        model = WORK / f"{name}.onnx"
        built = json.loads(
            gridtail("model", "build", "--json", "-o", model, "--labels", training_set(), *options).stdout
        )
        accuracies = [epoch["held_out_accuracy"] for epoch in built["curve"]]
        to_best = built["seconds"][accuracies.index(max(accuracies))]
        return {"seconds": built["seconds"][-1], "to_best": to_best, "tests": [score(model, t) for t in test_sets()]}

    return kept(name, run)


def baseline(name: str) -> Json:
    return kept(name, lambda: peer("tfidf.py", name, training_set(), *test_sets()))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.2f}"


def overall(run: Json) -> list[str]:
    """Precision, recall and F1 are weighted by each type's events, as the paper's are."""
    seen, unseen = (test["network"] for test in run["tests"])
    events = sum(kind["events"] for kind in seen["types"])
    means = [sum((kind[key] or 0) * kind["events"] for kind in seen["types"]) / events for key in MEASURES]
    shares = [percent(share) for share in [seen["accuracy"], *means, unseen["accuracy"]]]
    return [*shares, f"{run['seconds']:.1f}", f"{run['tests'][0]['seconds']:.2f}"]


MEASURES = {"precision": "Table 9: precision", "recall": "Table 10: recall", "f1": "Table 11: F1"}
OVERALL = ["Model", "Accuracy", "Precision", "Recall", "F1", "Accuracy, unseen dialects", "Training (s)", "Test (s)"]


def tables() -> None:
    runs = {title: ours(name, "--architecture", name, *PAPER_SIZE) for title, name in NETWORKS.items()}
    contrasts = {
        "LSTM-CNN": runs["LSTM-CNN"],
        "Contrast A: random, fixed vectors": ours("random", "--vectors=random", *PAPER_SIZE),
        "Contrast B: Word2vec, fixed": ours("fixed", "--vectors=fixed", *PAPER_SIZE),
    }
    runs |= {title: baseline(name) for title, name in BASELINES.items()}
    for title, compared in [("Table 7", contrasts), ("Table 8", runs)]:
        table(title, OVERALL, [[name, *overall(run)] for name, run in compared.items()])
    for test, wording in enumerate(["", ", unseen dialects"]):
        scores = [{kind["type"]: kind for kind in run["tests"][test]["network"]["types"]} for run in runs.values()]
        for key, title in MEASURES.items():
            kinds = [kind for kind, counts in scores[0].items() if counts["events"]]
            rows = [[kind, *(percent(model[kind][key]) for model in scores)] for kind in kinds]
            table(title + wording, ["Type", *runs], rows)


def race() -> None:
    runs = {
        "gridtail, small": ours("race", *OUR_SIZE),
        "jieba, gensim and PyTorch": kept("torch", lambda: peer("train_torch.py", training_set(), *test_sets())),
    }
    rows = [[name, *overall(run), f"{run['to_best']:.1f}"] for name, run in runs.items()]
    table("Training from nothing", [*OVERALL, "To its best epoch (s)"], rows)


def word2vec() -> None:
    text = WORK / "segmented.txt"
    peer("labels.py", training_set(), text)
    said = re.search(r"read (\d+) words in ([\d.]+) s", gridtail("model", "vectors", text).stderr)
    assert said, "gridtail did not report its speed"
    gensim = peer("word2vec_gensim.py", text)
    speeds = {"gridtail": int(said[1]) / float(said[2]), "gensim": gensim["words"] / gensim["seconds"]}
    table("Word2vec", ["One thread", "Words/s"], [[name, f"{speed:,.0f}"] for name, speed in speeds.items()])


def event() -> None:
    ours("lstm-cnn", *PAPER_SIZE)
    test, rows = test_sets()[0], []
    for size, model in [("shipped", PEERS.parents[1] / "models" / "events.onnx"), ("paper", WORK / "lstm-cnn.onnx")]:
        for name, run in [("gridtail", score(model, test)), ("jieba, onnxruntime", peer("one_event.py", model, test))]:
            each = [f"{1e6 * run[key] / run['events']:.0f}" for key in ("seconds", "network_seconds")]
            rows.append([size, name, *each, f"{run['seconds']:.2f}"])
    table("One event", ["Size", "By", "Text to verdict (µs)", "Network alone (µs)", f"All {TESTED:,} (s)"], rows)


if __name__ == "__main__":
    WORK.mkdir(parents=True, exist_ok=True)
    parts = {part.__name__: part for part in (tables, race, word2vec, event)}
    for name in sys.argv[2:] or parts:
        parts[name]()
