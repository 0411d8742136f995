"""The one place that decides where a repository's text is embedded. It leaves the machine only by the user's choice.

That choice is the user's config, or a key flag. Any other key only logs in to a service that was already chosen.
"""

from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from warmdex.config.problems import Loaded
from warmdex.config.schema import EmbeddingSettings, Settings

Vendor = Literal["jina", "openai"]


@dataclass(repr=False)
class Keys:
    """One open session's API keys. They are kept in memory only, and end with the session."""

    flags: dict[Vendor, str]
    variables: dict[str, str]  # by provider
    argument: str = ""  # the `api_key` of its latest call that takes one
    earlier_argument: str = ""  # the last `api_key` that was not empty
    flagged_repository: str = ""  # the one repository that its flags cover
    has_seen_consent_note: bool = False  # the note that a key alone chooses no service
    visited: set[str] = field(default_factory=set)  # the repositories that it has used


def settings_for(
    repository: str, of_user: Loaded[Settings], of_project: Loaded[Settings], sessions: list[Keys]
) -> EmbeddingSettings:
    """The embedding settings for a repository, with the provider that it may use and the key for that."""
    settings = configured = of_user.values.embedding
    if not of_project.is_reliable("access"):
        # The index may hold files that the faulty setting was meant to forbid.
        return replace(configured, provider="off")
    if configured.provider != "off" and not of_user.is_reliable("embedding"):
        # The faulty setting may have named another address, or turned vectors off.
        return configured if configured.provider == "local" else replace(configured.with_model(""), provider="local")
    flags = [flag for keys in sessions if keys.flagged_repository == repository for flag in keys.flags.items()]
    if configured.provider == "local" and flags:
        settings = replace(configured.with_model(""), provider=flags[0][0], api_key="")
    if settings.provider in ("local", "off"):
        return settings
    present = [keys for keys in sessions if repository in keys.visited]
    candidates = [
        *(keys.argument for keys in present),
        *(key for vendor, key in flags if vendor == settings.provider),
        settings.api_key.strip(),
        *(keys.variables.get(settings.provider, "") for keys in present),
        *(keys.earlier_argument for keys in present),
    ]
    return replace(settings, api_key=next(filter(None, candidates), ""))
