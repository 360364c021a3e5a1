"""Which values of a schema's `format` keyword are checked."""

import re
from collections.abc import Callable, Iterable
from functools import cache

KNOWN_FORMATS = frozenset(
    "date date-time time duration email idn-email hostname idn-hostname ipv4 ipv6 uri uri-reference "
    "iri iri-reference uri-template uuid json-pointer relative-json-pointer regex".split()
)


def is_known(name: str, dialect: str) -> bool:
    """Says whether a format is checked in a schema of this dialect."""
    return name in KNOWN_FORMATS or ("draft-03" in dialect and name in ("ip-address", "host-name"))


@cache
def _is_built_in(name: str, dialect: str) -> bool:
    import jsonschema_rs

    try:
        jsonschema_rs.validator_for(
            {"$schema": dialect, "format": name},
            validate_formats=True,
            ignore_unknown_formats=False,
            offline=True,
        )
    except (ValueError, jsonschema_rs.ReferencingError):
        return False
    return True


def from_later_drafts(names: Iterable[str], dialect: str) -> dict[str, Callable[[str], bool]]:
    """Returns a check for each of these formats that came after a schema's draft, and would else be passed over."""
    import jsonschema_rs

    if not re.search("draft-0[467]", dialect):
        return {}
    return {
        name: jsonschema_rs.validator_for({"format": name}, validate_formats=True).is_valid
        for name in KNOWN_FORMATS.intersection(names)
        if not _is_built_in(name, dialect)
    }
