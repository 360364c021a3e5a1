"""Turns text into tokens with their meanings. Words repeat, so each is worked out once."""

from itertools import chain

from validator.calc.prose.memo import Memo
from validator.calc.prose.numerals import Numeral, read_numeral
from validator.calc.prose.tokens import has_spaced_token, spelling, split_tokens

# As written, in the spelling that the forms match on, and its value if it is a number.
Token = tuple[str, str, Numeral | None]

_TOKEN_OF: Memo[Token] = Memo(lambda raw: (raw, spelling(raw), read_numeral(raw)))


def _read(text: str) -> list[Token]:
    return list(map(_TOKEN_OF.__getitem__, split_tokens(text)))


_TOKENS_OF = Memo(_read)


def lex(text: str) -> tuple[list[str], list[str], list[Numeral | None]]:
    """The three columns of the text's tokens."""
    tokens = (
        _read(text)
        if has_spaced_token(text)
        else [*chain.from_iterable(map(_TOKENS_OF.__getitem__, text.split()))]
    )
    return [token[0] for token in tokens], [token[1] for token in tokens], [token[2] for token in tokens]
