"""What a call needs of the embedding model: a place for its `api_key`, and its query's vector."""

from warmdex.embedding.provider import EmbeddingError, Vectors
from warmdex.index.embedder import Job
from warmdex.tools.call import Call
from warmdex_shim import paths


def take_key(call: Call, api_key: str) -> bool:
    """Returns whether one was given."""
    api_key = api_key.strip()
    if keys := call.indexes.models.keys.get(call.hello.session):
        keys.argument, keys.earlier_argument = api_key, api_key or keys.earlier_argument
    return bool(api_key)


def consent_notes(call: Call, *, is_asked: bool) -> list[str]:
    """How to opt in, for a caller who asked for a service, or has Jina's variable set, and gets the local model."""
    has_key = is_asked or call.hello.environment.get("JINA_API_KEY", "").strip()
    if not has_key or call.indexes.models.settings_for(call.workspace).provider != "local":
        return []
    return [
        "Note: the local model is used and no code was sent away, since only the user can choose a service. To opt in, "
        f'set `provider = "jina"` (or "openai") under [embedding] in {paths.config_file()}, or start warmdex-mcp in '
        "this repository with --jina-api-key (or --openai-api-key)."
    ]


def of_query(call: Call, text: str, api_key: str) -> tuple[Job | None, Vectors | None, list[str]]:
    """The job whose model made the vector, the vector if there is one, and what to tell the caller."""
    has_key = take_key(call, api_key)
    keys = call.indexes.models.keys.get(call.hello.session)
    notes = consent_notes(call, is_asked=has_key) if has_key or not (keys and keys.was_told) else []
    if keys and notes:
        keys.was_told = True
    job = call.indexes.embedding_job(call.workspace)
    if job is None and call.indexes.plans.of(call.workspace.location.root).is_cleared:
        notes.append("Note: searched by text only, since the vectors were cleared. build_vector_index remakes them.")
    if job is None or not text.strip():
        return job, None, notes
    try:
        return job, job.model.embed_query(text), notes
    except EmbeddingError as error:
        return job, None, [*notes, f"Note: searched by text only, since {error}."]
