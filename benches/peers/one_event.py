"""One event at a time from text to type, with jieba and onnxruntime. Usage: one_event.py MODEL LABELS

The network is gridtail's own file. This does less than gridtail: no lexicon, no hints and no rules.
"""

import json
import sys
import time
from pathlib import Path

import labels
import numpy as np
import onnx
import onnxruntime


def main() -> None:
    path, test = sys.argv[1:]
    labels.load_dictionary()
    model = onnx.load(path)
    onnx.checker.check_model(model, full_check=True)
    embedding = next(onnx.numpy_helper.to_array(table) for table in model.graph.initializer if table.name == "embedding")
    description = next(json.loads(entry.value) for entry in model.metadata_props if entry.key == "gridtail.events.1")
    rows = {token: row for row, token in enumerate(description["vocabulary"])}
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options)

    samples = labels.read(Path(test))
    in_network = 0.0
    started = time.perf_counter()
    for sample in samples:
        lines = np.zeros((len(sample.lines), 1, embedding.shape[1]), np.float32)
        for index, line in enumerate(sample.lines):
            if known := [rows[word] for word in labels.segment(line) if word in rows]:
                lines[index, 0] = embedding[known].mean(0)
        entered = time.perf_counter()
        session.run(None, {"lines": lines})[0].argmax()
        in_network += time.perf_counter() - entered
    print(json.dumps({"events": len(samples), "seconds": time.perf_counter() - started, "network_seconds": in_network}))


if __name__ == "__main__":
    main()
