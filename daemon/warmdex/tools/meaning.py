"""What a call needs of the embedding model: a place for its `api_key`, and its query's vector."""

from concurrent.futures import Future

from warmdex import background, turns
from warmdex.embedding.local import LocalProvider
from warmdex.embedding.provider import EmbeddingError
from warmdex.errors import describe, shortage
from warmdex.index.arrays import Array
from warmdex.index.snapshot import Snapshot
from warmdex.index.vectors import quantise
from warmdex.search.meaning import VectorQuery
from warmdex.sync.coverage import Coverage, Wanted
from warmdex.tools.call import Call
from warmdex_shim import paths

_NEARLY_ALL = 0.95

_threads = background.ThreadPool(128, "query")  # most only wait, for a service


def take_key(call: Call, api_key: str) -> bool:
    """Records a call's `api_key` for its session. Returns whether one was given."""
    api_key = api_key.strip()
    if keys := call.indexes.models.keys.get(call.hello.session):
        keys.argument, keys.earlier_argument = api_key, api_key or keys.earlier_argument
    return bool(api_key)


def consent_notes(call: Call, *, is_asked: bool) -> list[str]:
    """Says how to opt in, to a caller who asked for a service, or has Jina's variable set, and gets the local model."""
    has_key = is_asked or call.hello.environment.get("JINA_API_KEY", "").strip()
    if not has_key or call.indexes.models.settings_for(call.workspace).provider != "local":
        return []
    return [
        "Note: the local model is used and no code was sent away, since only the user can choose a service. To opt in, "
        f'set `provider = "jina"` (or "openai") under [embedding] in {paths.config_file()}, or start warmdex-mcp in '
        "this repository with --jina-api-key (or --openai-api-key)."
    ]


class QueryVector:
    """A query's vector, which another thread makes once `start` or `meaning` is called."""

    def __init__(self, call: Call, texts: list[str], api_key: str) -> None:
        self._call = call
        has_key = take_key(call, api_key)
        keys = call.indexes.models.keys.get(call.hello.session)
        is_note_due = has_key or not (keys and keys.has_seen_consent_note)
        self._notes = consent_notes(call, is_asked=has_key) if is_note_due else []
        if keys and self._notes:
            keys.has_seen_consent_note = True
        self._job = job = call.indexes.embedding_job(call.workspace)
        if job is None and (problem := call.indexes.plans.problem()):
            self._notes.append(f"Note: searched by text only. {problem}")
        elif job is None and call.indexes.plans.of(call.workspace.location.root).is_cleared:
            self._notes.append(
                "Note: searched by text only, since the vectors were cleared. build_vector_index remakes them."
            )
        self._pending: Future[Array] | None = None
        self._vector: Array | None = None
        self._meaning: VectorQuery | None = None
        self._texts = texts  # until the vector is begun

    @property
    def is_on(self) -> bool:
        return self._job is not None

    @property
    def is_local(self) -> bool:
        return bool(self._job and isinstance(self._job.model.provider, LocalProvider))

    def start(self) -> None:
        """Starts on the vector, so that the call can search by words meanwhile."""
        job, texts, self._texts = self._job, self._texts, []
        if job and texts:
            try:
                self._pending = _threads.submit(lambda: quantise(job.model.embed_query(texts)))
            except RuntimeError as error:  # no thread could be started
                self._go_without(error)

    def wait_if_slow(self) -> None:
        """Starts the vector. For a service or a loading model it waits now, so the snapshot taken next is recent."""
        self.start()
        if self._job and (self._job.model.state != "ready" or not self.is_local):
            self._wait()

    def meaning(self, snapshot: Snapshot) -> VectorQuery | None:
        """Returns what to compare this snapshot's chunks with, if there is a vector."""
        self.start()
        self._wait()
        if self._job is None or self._vector is None:
            return None
        if self._meaning is None or self._meaning.vectors.snapshot is not snapshot:
            try:
                timeout = self._call.soft_deadline.remaining()
                vectors = self._job.workspace.vectors(snapshot, self._job.model.identity, timeout)
            except TimeoutError:
                self._vector = None
                self._notes.append("Note: searched by text only, since the vectors are still being loaded.")
                return None
            self._meaning = VectorQuery(vectors, self._vector, Wanted.of(self._job, snapshot).is_skipped)
        return self._meaning

    def notes(self, snapshot: Snapshot) -> list[str]:
        """Returns what the reply must say about vectors. It says nothing of those that it had no need of."""
        if self._job and not self._texts and (meaning := self.meaning(snapshot)):
            coverage = Coverage(self._job, meaning.vectors)
            if coverage.done < _NEARLY_ALL * coverage.total:
                share = f"{coverage.done} of {coverage.total}"
                return [*self._notes, f"Note: {share} chunks have vectors; the rest are found by their words."]
        return self._notes

    def _wait(self) -> None:
        """Takes the vector, or notes why there is none."""
        pending, self._pending = self._pending, None
        if pending is None:
            return
        try:
            with turns.waiting():
                self._vector = pending.result(self._call.soft_deadline.remaining())
        except TimeoutError:
            pending.cancel()
            self._notes.append("Note: searched by text only, since the model did not answer in time.")
        except Exception as error:
            self._go_without(error)

    def _go_without(self, error: Exception) -> None:
        if not (isinstance(error, EmbeddingError) or shortage(error)):
            raise error
        self._notes.append(f"Note: searched by text only, since {describe(error)}.")
