"""Writes reference.json in a BERT folder: what transformers makes of a few sentences.

gridtail's encoder test compares its own output with it. With --tiny, first fills the folder with a small random
encoder, as for fixtures/tiny-bert.
"""

import argparse
import json
from pathlib import Path

import torch
from transformers import BertConfig, BertModel

SENTENCES = ["城东站10kv滨河线开关由运行转热备用", "拉开2051刀闸\U00020000", "跳"]
LAYERS_READ = 4


def make_tiny(folder: Path) -> None:
    characters = sorted(set("".join(SENTENCES)) - {"\U00020000"})
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *characters]
    config = BertConfig.from_dict(
        {
            "vocab_size": len(tokens),
            "hidden_size": 8,
            "num_hidden_layers": 5,
            "num_attention_heads": 2,
            "intermediate_size": 16,
            "max_position_embeddings": 256,
        }
    )
    torch.manual_seed(1)
    model = BertModel(config, add_pooling_layer=False)
    # Biases and norms start as zeros and ones, which would hide a mistake in them.
    for weights in model.parameters():
        torch.nn.init.normal_(weights, std=0.6)
    model.save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(tokens) + "\n", encoding="utf-8")


def write_reference(folder: Path) -> None:
    model = BertModel.from_pretrained(folder, add_pooling_layer=False).eval()
    ids = {token: row for row, token in enumerate((folder / "vocab.txt").read_text(encoding="utf-8").split("\n"))}
    references = []
    for text in SENTENCES:
        tokens = [ids.get(token, ids["[UNK]"]) for token in ["[CLS]", *text, "[SEP]"]]
        with torch.no_grad():
            layers = model(torch.tensor([tokens]), output_hidden_states=True).hidden_states[1:]
        rows = torch.stack(layers[-LAYERS_READ:]).mean(0)[0, 1:-1].tolist()
        references.append({"text": text, "rows": [[round(value, 6) for value in row] for row in rows]})
    (folder / "reference.json").write_text(json.dumps(references, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tiny", action="store_true")
    arguments = parser.parse_args()
    if arguments.tiny:
        make_tiny(arguments.folder)
    write_reference(arguments.folder)
