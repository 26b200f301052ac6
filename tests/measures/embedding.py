"""The embedder against onnxruntime, on one thread each. Both times include the tokenizer."""

from __future__ import annotations

import json
import statistics
import subprocess
import time
from collections.abc import Callable

import numpy  # type: ignore[import-not-found, unused-ignore]
import onnxruntime  # type: ignore[import-not-found, import-untyped, unused-ignore]
from huggingface_hub import hf_hub_download  # type: ignore[import-not-found, unused-ignore]
from tokenizers import Tokenizer, Truncation  # type: ignore[import-not-found, import-untyped, unused-ignore]

from measures.store_filler import FACTS, PARTS
from measures.timing import since, spread
from support.sandbox import Sandbox

# Its layers have the shape of the default model's, and the default's vocabulary would add 400 MB to the download.
MODEL = "Xenova/all-MiniLM-L6-v2"
ROUNDS = 100
Embed = Callable[[str], tuple[float, list[float]]]


def measure(box: Sandbox) -> None:
    ours, theirs = candle(box), onnx()
    sentences = [f"The {part} {fact}." for part in PARTS for fact in FACTS] * 3
    for name, length in (("query", 1), ("passage", 10)):
        texts = [" ".join(sentences[start : start + length]) for start in range(ROUNDS)]
        pairs = [(ours(text), theirs(text)) for text in texts]
        times = [[run[0] for run in side] for side in zip(*pairs)]
        error = max(abs(a - b) for (_, one), (_, other) in pairs for a, b in zip(one, other))
        ratio = statistics.median(times[0]) / statistics.median(times[1])
        print(f"{name}: {spread(times[0])}; {ratio:.2f} times onnxruntime ({spread(times[1])}); within {error:.0e}")


def candle(box: Sandbox) -> Embed:
    process = box.spawn([box.binaries / "examples/embed"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def embed(text: str) -> tuple[float, list[float]]:
        assert process.stdout
        print(text, file=process.stdin, flush=True)
        answer = json.loads(process.stdout.readline())
        return answer["milliseconds"], answer["vector"]

    return embed


def onnx() -> Embed:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options)
    settings = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    settings.padding, settings.truncation = None, Truncation(max_length=256)
    tokenizer = settings.compile()

    def embed(text: str) -> tuple[float, list[float]]:
        start = time.perf_counter()
        tokens = numpy.array([tokenizer.encode(text).ids], dtype=numpy.int64)
        inputs = {"input_ids": tokens, "attention_mask": tokens * 0 + 1, "token_type_ids": tokens * 0}
        mean = model.run(None, inputs)[0][0].mean(axis=0)
        vector = mean / numpy.linalg.norm(mean)
        return since(start), vector.tolist()

    return embed
