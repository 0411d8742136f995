"""The limits of each embedding service. Sizes are in UTF-8 bytes, an upper bound on the number of tokens."""

from typing import NamedTuple

from warmdex.config.schema import EmbeddingSettings


class Service(NamedTuple):
    title: str
    default_model: str
    inputs_per_request: int
    bytes_per_input: int
    bytes_per_request: int
    key_variable: str = ""  # set only for hosted services, which require a key


SERVICES = {
    # 8K tokens per input; the free plan allows 100,000 per minute.
    "jina": Service("Jina", "jina-embeddings-v3", 50, 8000, 100_000, "JINA_API_KEY"),
    # 8192 tokens per input and 300,000 per request.
    "openai": Service("OpenAI", "text-embedding-3-small", 128, 8000, 290_000, "OPENAI_API_KEY"),
    # Above about 512 tokens, llama.cpp refuses and Ollama may truncate silently. 1200 bytes of code usually fit.
    "compatible": Service("the embedding server", "", 32, 1200, 40_000),
}


def base_url(settings: EmbeddingSettings) -> str:
    return {"jina": settings.jina_url, "openai": settings.openai_url}.get(settings.provider, settings.url)


def is_vendors_model(model: str) -> bool:
    return model.startswith(("jina-embeddings-", "jina-code-embeddings-", "text-embedding-"))


def request_fields(settings: EmbeddingSettings, model: str, *, is_query: bool) -> dict[str, object]:
    """Return the request's fields other than `input`."""
    fields: dict[str, object] = {"model": model} if model else {}
    if settings.dimensions and not model.startswith(("jina-embeddings-v2", "text-embedding-ada")):
        fields["dimensions"] = settings.dimensions
    if settings.provider == "jina":
        fields["truncate"] = True
        if task := _jina_task(model):
            fields["task"] = f"{task}.{'query' if is_query else 'passage'}"
    return fields


def _jina_task(model: str) -> str:
    if model.startswith("jina-code-embeddings"):
        return "nl2code"
    if model.startswith("jina-embeddings-v4"):
        return "code"
    return "" if model.startswith("jina-embeddings-v2") else "retrieval"
