"""The paper's three baselines on TF-IDF. Usage: tfidf.py svm|rf|lr TRAIN TEST..."""

import json
import sys
import time
from pathlib import Path

from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import labels

MODELS = {
    "svm": LinearSVC(random_state=1),
    "rf": RandomForestClassifier(random_state=1),
    "lr": LogisticRegression(max_iter=1000),
}


def words(sample: labels.Sample) -> list[str]:
    return [word for line in sample.lines for word in labels.segment_once(line)]


def main() -> None:
    name, train, *tests = sys.argv[1:]
    labels.load_dictionary()
    started = time.perf_counter()
    samples = labels.read(Path(train))
    model = make_pipeline(TfidfVectorizer(analyzer=words), MODELS[name])
    model.fit(samples, [sample.type for sample in samples])
    seconds = time.perf_counter() - started

    results = []
    for test in tests:
        samples = labels.read(Path(test))
        started = time.perf_counter()
        given = model.predict(samples).tolist()
        taken = time.perf_counter() - started
        results.append({"seconds": taken, "network": labels.scores([sample.type for sample in samples], given)})
    print(json.dumps({"seconds": seconds, "tests": results}))


if __name__ == "__main__":
    main()
