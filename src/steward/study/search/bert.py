"""A BERT sentence model in numpy, which spares the user a gigabyte of PyTorch."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from steward.study.search.segment import Array

WINDOW_TOKENS = 126
FILES = ("config.json", "tokenizer.json", "model.safetensors")
POOLING_FILES = ("modules.json", "1_Pooling/config.json")
_WORDS = "embeddings.word_embeddings.weight"


class SentenceModel:
    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        if self._config.get("model_type") != "bert":
            raise ValueError("it is not a BERT model")
        self.dimensions: int = self._config["hidden_size"]
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self._opening, self._closing = self._tokenizer.encode("").ids
        file: Any = safe_open(folder / "model.safetensors", "numpy")
        # The table of words is four fifths of the file, so its rows are read as they are needed.
        self._words = file.get_slice(_WORDS)
        self._weights = {name: file.get_tensor(name) for name in set(file.keys()) - {_WORDS}}

    def embed(self, text: str) -> Array:
        """A unit vector for each window of the text. The last window ends where the text does."""
        tokens = self._tokenizer.encode(text, add_special_tokens=False).ids
        last = max(len(tokens) - WINDOW_TOKENS, 0)
        starts = [*range(0, last, WINDOW_TOKENS), last]
        return np.array([self._vector(tokens[start : start + WINDOW_TOKENS]) for start in starts])

    def _vector(self, tokens: Sequence[int]) -> Array:
        rows = [self._words[token : token + 1] for token in (self._opening, *tokens, self._closing)]
        state = np.concatenate(rows).astype(np.float32)
        state += self._weights["embeddings.position_embeddings.weight"][: len(state)]
        state += self._weights["embeddings.token_type_embeddings.weight"][0]
        state = self._normalised(state, "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            state = self._added(state, self._attention(state, layer), f"{layer}.attention.output")
            widened = _gelu(self._linear(state, f"{layer}.intermediate.dense"))
            state = self._added(state, widened, f"{layer}.output")
        total = state.sum(axis=0)
        unit: Array = total / np.linalg.norm(total)
        return unit

    def _attention(self, state: Array, layer: str) -> Array:
        shape = (len(state), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(state, f"{layer}.attention.self.{part}").reshape(shape).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        affinity = query @ key.swapaxes(1, 2) * query.shape[-1] ** -0.5
        shares = np.exp(affinity - affinity.max(axis=-1, keepdims=True))
        mixed: Array = shares @ value / shares.sum(axis=-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(state.shape)

    def _added(self, state: Array, change: Array, name: str) -> Array:
        return self._normalised(state + self._linear(change, f"{name}.dense"), name)

    def _linear(self, state: Array, name: str) -> Array:
        result: Array = state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return result

    def _normalised(self, state: Array, name: str) -> Array:
        spread = np.sqrt(state.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        result: Array = (state - state.mean(axis=-1, keepdims=True)) / spread * scale + shift
        return result


def _gelu(values: Array) -> Array:
    """The usual approximation, as numpy has no erf."""
    result: Array = values / 2 * (1 + np.tanh(0.7978845608 * values * (1 + 0.044715 * values * values)))
    return result


def pools_by_mean(folder: Path) -> bool:
    """Whether the model's own files say that its vector is the tokens' mean, with no layer after that."""
    try:
        modules, pooling = (json.loads((folder / name).read_bytes()) for name in POOLING_FILES)
    except FileNotFoundError:
        return False
    steps = {module["type"].rpartition(".")[2] for module in modules}
    # sentence-transformers writes either a flag for each mode, or the mode's name.
    modes = {name for name, is_on in pooling.items() if name.startswith("pooling_mode_") and is_on}
    is_mean = modes == {"pooling_mode_mean_tokens"} or pooling.get("pooling_mode") == "mean"
    return is_mean and steps <= {"Transformer", "Pooling", "Normalize"}
