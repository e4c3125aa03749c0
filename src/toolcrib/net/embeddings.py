"""A sentence-embedding model in ONNX form, from Hugging Face or a folder. It needs the extra `embeddings`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from toolcrib.core.errors import UsageError

try:
    import numpy
    import onnxruntime
    from huggingface_hub import snapshot_download
    from tokenizers import Tokenizer, Truncation
except ImportError as error:
    raise UsageError("search_model needs an extra: pip install 'toolcrib[embeddings]'") from error

MAX_TOKENS = 256
_TOKENIZER = "tokenizer.json"
_WEIGHTS = "onnx/model_quantized.onnx"


class Embedder:
    def __init__(self, name: str) -> None:
        try:
            is_local = Path(name).is_dir()
            folder = Path(
                name if is_local else snapshot_download(name, allow_patterns=[_TOKENIZER, _WEIGHTS])
            )
            tokenizer = Tokenizer.from_file(folder / _TOKENIZER)
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = 1  # calls must go on while a catalog is indexed
            self._session = onnxruntime.InferenceSession(folder / _WEIGHTS, options)
        except Exception as error:  # these libraries share no base class
            raise UsageError(
                f"The search_model {name} cannot be loaded ({str(error)[:200]}). It needs {_TOKENIZER} and "
                f"{_WEIGHTS}, as Xenova/all-MiniLM-L6-v2 has."
            ) from error
        tokenizer.truncation, tokenizer.padding = Truncation(max_length=MAX_TOKENS), None
        self._tokenizer = tokenizer.compile()
        self._inputs = [expected.name for expected in self._session.get_inputs()]

    def _vector(self, text: str) -> Any:
        tokens = self._tokenizer.encode(text)
        given = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        states = self._session.run(
            None, {name: numpy.array([given[name]], numpy.int64) for name in self._inputs}
        )
        mean = states[0][0].mean(axis=0)
        return (mean / numpy.linalg.norm(mean)).astype("<f4")

    def embed(self, groups: Sequence[Sequence[str]]) -> bytes:
        """One vector after another: for each group of texts, the mean of their unit vectors."""
        return b"".join(
            numpy.mean([*map(self._vector, texts)], axis=0).astype("<f4").tobytes() for texts in groups
        )

    def likeness(self, query: str, vectors: bytes) -> list[float]:
        """The query's mean cosine to each group, less what the group has in common with all the others."""
        wanted = self._vector(query)
        each = numpy.frombuffer(vectors, "<f4").reshape(-1, len(wanted))
        # Without the mean, an API's most general tools would be near every request.
        # Not `@`, whose threads would spin on every core.
        cosines: list[float] = numpy.einsum("ij,j->i", each, wanted - each.mean(axis=0)).tolist()
        return cosines


embedder = cache(Embedder)
