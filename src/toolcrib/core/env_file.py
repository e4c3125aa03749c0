"""Lines of KEY=value, as dotenv and Docker Compose read them."""

import io


def read_env(text: str) -> dict[str, str]:
    """Nothing is expanded. Raises ValueError, which repeats none of the text, since it may be a secret."""
    from dotenv.parser import parse_stream

    pairs = {}
    for binding in parse_stream(io.StringIO(text)):
        if binding.error or (binding.key is not None and binding.value is None):
            blank = binding.original.string.removesuffix(binding.original.string.lstrip())
            line = binding.original.line + blank.count("\n")
            raise ValueError(f"Line {line} is not KEY=value, or a quote in it is not closed.")
        if binding.key is not None:
            pairs[binding.key] = binding.value or ""
    return pairs
