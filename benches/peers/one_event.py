"""One event at a time from text to type, with jieba and onnxruntime. Usage: one_event.py MODEL LABELS

The network is gridtail's own file. This does less than gridtail: no lexicon, no hints and no rules.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

import labels


class Network:
    def __init__(self, path: str) -> None:
        model = onnx.load(path)
        tables = model.graph.initializer
        self.embedding = next(onnx.numpy_helper.to_array(table) for table in tables if table.name == "embedding")
        described = next(json.loads(entry.value) for entry in model.metadata_props if entry.key == "gridtail.events.1")
        self.types: list[str] = described["types"]
        self.rows = {token: row for row, token in enumerate(described["vocabulary"])}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(path, options)
        self.seconds = 0.0

    def vector(self, line: str) -> np.ndarray:
        known = [self.rows[word] for word in labels.segment(line) if word in self.rows]
        return self.embedding[known].mean(0) if known else np.zeros(self.embedding.shape[1], np.float32)

    def classify(self, vectors: list[np.ndarray]) -> str:
        lines = np.array(vectors)[:, None]
        entered = time.perf_counter()
        likeliest: int = self.session.run(None, {"lines": lines})[0].argmax()
        self.seconds += time.perf_counter() - entered
        return self.types[likeliest]


def main() -> None:
    path, test = sys.argv[1:]
    labels.load_dictionary()
    onnx.checker.check_model(path, full_check=True)
    network = Network(path)
    samples = labels.read(Path(test))
    started = time.perf_counter()
    for sample in samples:
        network.classify([network.vector(line) for line in sample.lines])
    seconds = time.perf_counter() - started
    print(json.dumps({"events": len(samples), "seconds": seconds, "network_seconds": network.seconds}))


if __name__ == "__main__":
    main()
