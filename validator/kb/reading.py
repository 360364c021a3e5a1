"""Reads files again, for the checks that need more than their facts."""

from collections.abc import Callable
from functools import cache
from typing import Any

from validator.kb.ids import fields_of_term
from validator.model import KbcheckError, path_of, position_of
from validator.syntax import document
from validator.syntax.encoding import decode
from validator.syntax.errors import MANY_RECORDS, ReadError


def own_fields(read: Callable[[str], bytes]) -> Callable[[str], dict[str, Any]]:
    """Returns a function that gives a record's fields by its address, without those that it inherits."""

    @cache
    def value(path: str) -> Any:
        return document.load(path, decode(read(path), MANY_RECORDS), MANY_RECORDS)

    def fields(address: str) -> dict[str, Any]:
        try:
            found = document.value_at(value(path_of(address)), position_of(address))
        except (ReadError, LookupError, TypeError):
            found = None
        if isinstance(found, str) and position_of(address):
            return fields_of_term(found)
        if not isinstance(found, dict):
            raise changed_meanwhile(path_of(address))
        return found

    return fields


def changed_meanwhile(path: str) -> KbcheckError:
    """Returns the error for a file that changed during the run."""
    return KbcheckError(f"{path} changed while it was being checked", "run again")
