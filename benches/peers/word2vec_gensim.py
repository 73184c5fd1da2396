"""gensim's Word2vec with the paper's settings, on one thread. Usage: word2vec_gensim.py SEGMENTED_TEXT"""

import json
import sys
import time

from gensim.models import Word2Vec

PASSES = 5


def untrained() -> Word2Vec:
    return Word2Vec(vector_size=300, window=5, min_count=1, sg=0, hs=1, negative=0, workers=1, epochs=PASSES)


def main() -> None:
    model = untrained()
    model.build_vocab(corpus_file=sys.argv[1])
    started = time.perf_counter()
    # From a file, gensim reads in C and never takes the interpreter's lock: its fastest way.
    model.train(corpus_file=sys.argv[1], total_words=model.corpus_total_words, epochs=PASSES)
    print(json.dumps({"words": model.corpus_total_words * PASSES, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main()
