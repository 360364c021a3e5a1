"""What must hold for any input. The property tests and the fuzzer both assert these."""

import contextlib

from tests.support import read_text
from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.quantity import Quantity
from validator.calc.values import Scope
from validator.items import strings
from validator.syntax import yaml_reader
from validator.syntax.document import Document, load, value_at
from validator.syntax.edits import Insert, Move, Remove, Replace, apply_edits, same_value
from validator.syntax.errors import ReadError
from validator.syntax.formats import EditError


def _readable(text):
    for path in ("a.json", "a.yaml"):
        with contextlib.suppress(ReadError):
            yield path, load(path, text)


def loaders(text):
    for path, value in _readable(text):
        document = Document(path, text)
        for at, string in strings(value) if isinstance(value, dict | list) else ():
            start, end = document.locate(at, (0, len(string)))
            assert 0 <= start <= end <= len(text) + 1
        if path == "a.yaml":
            with contextlib.suppress(ReadError):
                assert same_value(yaml_reader.read_with_authority(text)[0], value)


def splicer(text):
    for path, value in _readable(text):
        for at, _ in list(strings(value))[:3] if isinstance(value, dict) else ():
            with contextlib.suppress(EditError):
                assert value_at(load(path, apply_edits(path, text, [Replace(at, "new")])), at) == "new"
            if isinstance(at[-1], int) and isinstance(at[-2], str) and at[-2] != "sibling":
                for edit, change in (
                    (Remove(at), -1),
                    (Insert(at, "new"), 1),
                    (Move(at, "sibling", "new"), -1),
                ):
                    with contextlib.suppress(EditError):
                        after = load(path, apply_edits(path, text, [edit]))
                        assert len(value_at(after, at[:-1])) == len(value_at(value, at[:-1])) + change


def expressions(text):
    with contextlib.suppress(CalcError):
        value = evaluate(text, Scope())
        if isinstance(value, Quantity):
            assert value.low <= value.value <= value.high
            assert value.format()


def prose(text):
    for in_record in (False, True):
        for claim in read_text(text, in_record=in_record):
            assert (1, 1) <= (claim.line, claim.column) < (claim.end_line, claim.end_column)
            assert claim.working
