"""Checks parsed TOML against a schema, and works out which tables each fault may have been meant for."""

import difflib
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args, get_origin

import msgspec

from warmdex.config.problems import ALL_TABLES, Schema
from warmdex.config.schema import TABLES, Positive, Seconds
from warmdex.config.syntax import Key

_MAX_KEYS = 1000  # bounds the time spent on comparing names
_MIN_SIMILARITY = 0.8  # the lowest difflib ratio at which a name counts as a misspelling of another
_SETTINGS = {name: set(table.__struct_fields__) for name, table in TABLES.items()}
_ALL_SETTINGS = sorted(set().union(*_SETTINGS.values()))

_USER_ONLY = "Only the user's config.toml may have it; remove it."
_LIST = 'Write a list of quoted texts, as in ["a", "b"].'
_COUNT = "Write a whole number above 0, without a unit."
_REMEDIES: dict[object, str] = {
    bool: "Write true or false.",
    str: "Write text in quotes.",
    tuple[str, ...]: _LIST,
    tuple[str, ...] | None: _LIST,
    Positive: _COUNT,
    Positive | None: _COUNT,
    Seconds: "Write a number of seconds above 0, without a unit.",
}


class Fault(NamedTuple):
    key: Key
    what: str
    remedy: str
    tables: frozenset[str]  # the tables that the key may have been meant for


def validate(document: dict[str, Any], schema: type[Schema]) -> tuple[Schema, list[Fault]]:
    """The valid settings of a document, and its faults. Those that concern `[access]` come first."""
    if _count_keys(document) > _MAX_KEYS:
        return schema(), [Fault((), f"it has over {_MAX_KEYS} keys", "Keep only warmdex's settings in it.", ALL_TABLES)]
    tables = _field_types(schema)
    valid: dict[str, dict[str, Any]] = {}
    faults = []
    for name, table in document.items():
        if name not in tables:
            faults.append(_unknown_table(name, table, tables))
        elif not isinstance(table, dict):
            remedy = f"Write [{name}] on a line of its own, with its settings below."
            faults.append(Fault((name,), f"`{name}` must be a table", remedy, _intended_tables(name, table)))
        else:
            valid[name] = {}
            types = _field_types(tables[name])
            for key, value in table.items():
                if fault := _check_setting(name, key, value, types):
                    faults.append(fault)
                else:
                    valid[name][key] = value
    faults.sort(key=lambda fault: "access" not in fault.tables)
    return msgspec.convert(valid, schema, strict=False), faults


def _check_setting(table: str, key: str, value: object, types: dict[str, Any]) -> Fault | None:
    if key not in types:
        return _unknown_setting(table, key, value, types)
    try:
        msgspec.convert(value, types[key], strict=False)
    except msgspec.ValidationError as error:
        outcome = "is not valid" if table == "access" else "keeps its default"
        return Fault((table, key), f"`{table}.{key}` {outcome}: {error}", _remedy_for(types[key]), frozenset({table}))
    return None


def _remedy_for(kind: Any) -> str:
    if get_origin(kind) is Literal:
        return f"Use one of: {', '.join(get_args(kind))}."
    return _REMEDIES.get(kind, "Correct it.")


def _unknown_table(name: str, value: object, known: Iterable[str]) -> Fault:
    """Describe an unknown top-level name: a misspelt table, or a setting written above the first table."""
    owners = _tables_with_setting(name)
    if name in TABLES:
        remedy = _USER_ONLY
    elif owners and not isinstance(value, dict):
        remedy = _move_to(owners)
    else:
        remedy = _suggest(name, known)
    return Fault((name,), f"`{name}` is not a setting here", remedy, _intended_tables(name, value))


def _unknown_setting(table: str, key: str, value: object, known: Iterable[str]) -> Fault:
    others = _intended_tables(key, value, within=table) - {table}
    if key in _SETTINGS[table]:
        remedy = _USER_ONLY
    elif others:
        remedy = _move_to(others)
    else:
        remedy = _suggest(key, known)
    return Fault((table, key), f"`{table}.{key}` is not a setting here", remedy, others | {table})


def _move_to(tables: Iterable[str]) -> str:
    return f"Move it under {' or '.join(f'[{table}]' for table in sorted(tables))}."


def _suggest(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def _intended_tables(name: str, value: object, within: str = "") -> frozenset[str]:
    """The tables that a name, or any name nested in its value, may have been meant for."""
    tables: set[str] = set()
    pending = [(name, value, within)]
    while pending:
        name, value, within = pending.pop()
        if table := _closest(name.partition(".")[0], TABLES):
            tables.add(within := table)
        else:
            owners = _tables_with_setting(name)
            tables |= {within} if within in owners else owners
        pending += [(key, item, within) for key, item in _entries(value)]
    return frozenset(tables)


def _count_keys(document: dict[str, Any]) -> int:
    count, pending = 0, _entries(document)
    while pending:
        count += 1
        pending += _entries(pending.pop()[1])
    return count


def _entries(value: object) -> list[tuple[str, object]]:
    """The keys and values of a table, or of an array of tables."""
    items = value if isinstance(value, list) else [value]
    return [entry for item in items if isinstance(item, dict) for entry in item.items()]


def _tables_with_setting(name: str) -> set[str]:
    """Return the tables that contain the setting most similar to `name`."""
    setting = _closest(name, _ALL_SETTINGS)
    return {table for table, settings in _SETTINGS.items() if setting in settings}


def _closest(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name.lower().strip(), known, n=1, cutoff=_MIN_SIMILARITY)
    return close[0] if close else ""


def _field_types(struct: type[msgspec.Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(struct)}
