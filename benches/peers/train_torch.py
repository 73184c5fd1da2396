"""The paper's method in jieba, gensim and PyTorch. Usage: train_torch.py TRAIN TEST...

It is spared the paper's padding to 137 lines: events of like length share a batch, and padding is masked.
"""

import copy
import json
import random
import sys
import time
from pathlib import Path

import torch
from torch import Tensor, nn

import labels
from word2vec_gensim import PASSES, untrained

BATCH = 64
MOST_EPOCHS = 20
PATIENCE = 3
HELD_OUT_ONE_IN = 16
WIDTHS = (3, 4, 5)

Event = list[list[int]]


class LstmCnn(nn.Module):
    def __init__(self, vectors: Tensor, types: int) -> None:
        super().__init__()
        self.embedding = nn.EmbeddingBag.from_pretrained(vectors, freeze=False, mode="mean")
        self.lstm = nn.LSTM(vectors.shape[1], 128, batch_first=True)
        self.convolutions = nn.ModuleList(nn.Conv1d(128, 100, width) for width in WIDTHS)
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(100 * len(WIDTHS), types))

    def forward(self, events: list[Event]) -> Tensor:
        lines = [line for event in events for line in event]
        starts = torch.tensor([0] + [len(line) for line in lines[:-1]]).cumsum(0)
        vectors = self.embedding(torch.tensor([word for line in lines for word in line]), starts)
        lengths = [len(event) for event in events]
        steps, _ = self.lstm(nn.utils.rnn.pad_sequence(vectors.split(lengths), batch_first=True))
        real = (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None])[:, None]
        steps = steps.transpose(1, 2) * real
        pooled = [
            (convolve(nn.functional.pad(steps, (0, width - 1))).relu() * real).amax(2)
            for width, convolve in zip(WIDTHS, self.convolutions, strict=True)
        ]
        scores: Tensor = self.output(torch.cat(pooled, 1))
        return scores


def batches(events: list[Event], chosen: list[int]) -> list[list[int]]:
    random.shuffle(chosen)
    pools = [
        sorted(chosen[at : at + 8 * BATCH], key=lambda i: len(events[i])) for at in range(0, len(chosen), 8 * BATCH)
    ]
    result = [pool[at : at + BATCH] for pool in pools for at in range(0, len(pool), BATCH)]
    random.shuffle(result)
    return result


@torch.no_grad()
def predict(model: LstmCnn, events: list[Event]) -> list[int]:
    model.eval()
    given: dict[int, int] = {}
    for batch in batches(events, list(range(len(events)))):
        given.update(zip(batch, model([events[i] for i in batch]).argmax(1).tolist(), strict=True))
    return [given[i] for i in range(len(events))]


def main() -> None:
    train, *tests = sys.argv[1:]
    random.seed(1)
    torch.manual_seed(1)
    labels.load_dictionary()
    started = time.perf_counter()

    samples = labels.read(Path(train))
    text = [labels.segment_once(line) for sample in samples for line in sample.lines]
    word2vec = untrained()
    word2vec.build_vocab(text)
    word2vec.train(text, total_examples=len(text), epochs=PASSES)
    rows = word2vec.wv.key_to_index

    def encode(sample: labels.Sample) -> Event:
        return [[rows[word] for word in labels.segment_once(line) if word in rows] for line in sample.lines]

    types = sorted({sample.type for sample in samples})
    events = [encode(sample) for sample in samples]
    targets = torch.tensor([types.index(sample.type) for sample in samples])
    model = LstmCnn(torch.tensor(word2vec.wv.vectors), len(types))
    adam = torch.optim.Adam(model.parameters(), fused=True)
    accuracies: list[float] = []
    seconds: list[float] = []
    best, best_weights = 0, model.state_dict()
    while len(accuracies) < min(MOST_EPOCHS, best + 1 + PATIENCE):
        model.train()
        for batch in batches(events, [i for i in range(len(events)) if i % HELD_OUT_ONE_IN]):
            adam.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(model([events[i] for i in batch]), targets[batch]))
            adam.step()
        right = torch.tensor(predict(model, events[::HELD_OUT_ONE_IN])) == targets[::HELD_OUT_ONE_IN]
        if right.float().mean().item() > max(accuracies, default=0.0):
            best, best_weights = len(accuracies), copy.deepcopy(model.state_dict())
        accuracies.append(right.float().mean().item())
        seconds.append(time.perf_counter() - started)
    model.load_state_dict(best_weights)

    results = []
    for test in tests:
        samples = labels.read(Path(test))
        started = time.perf_counter()
        given = [types[index] for index in predict(model, [encode(sample) for sample in samples])]
        taken = time.perf_counter() - started
        results.append({"seconds": taken, "network": labels.scores([sample.type for sample in samples], given)})
    print(json.dumps({"seconds": seconds[-1], "to_best": seconds[best], "curve": accuracies, "tests": results}))


if __name__ == "__main__":
    main()
