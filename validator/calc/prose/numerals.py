"""What one token says by itself: `-$1,075.2k/hr` is a numeral, and `GB/s/link` a unit."""

import re
from typing import NamedTuple

from validator.calc.exact import ONE, CalcError
from validator.calc.prose.memo import Memo
from validator.calc.prose.tokens import DIGITS, PLURAL_NAME, POWER_OF_TEN, SUPERSCRIPTS
from validator.calc.prose.words import EVENTS, NUMBER_WORDS, singular
from validator.calc.rounding import Written, read_number
from validator.calc.units import COUNT_SUFFIXES, FREQUENCY, MONEY, PERCENT, TIME, UNITS, Unit, find_unit

_NUMERAL = re.compile(rf"([-+]?)(\$?)({DIGITS})({POWER_OF_TEN})?(%|[-/]?[^\W\d].*)?")
_COUNT_SUFFIX = re.compile(r"(?!B/)(?:[kKMBTb]|-?(?:million|billion|trillion))(?=$|-|/(?!s$|sec$))")
_RATED_LABEL = re.compile(r"(?:LP|G)?DDR[0-9]X?-([0-9]{4,5})|top-([0-9]{1,3})", re.IGNORECASE)
_PLURAL_NAME = re.compile(PLURAL_NAME)
_FROM_SUPERSCRIPT = str.maketrans(SUPERSCRIPTS, "0123456789-")
_ABBREVIATED = {"bpw": "bit/weight", "qps": "query/s", "rps": "req/s", "fps": "frames/s", "tpm": "tok/min"}
_MAX_LENGTH = 60


class Numeral(NamedTuple):
    written: Written
    unit: Unit | None = None
    sign: str = ""
    suffix: int = 1
    per: str = ""
    noun: str = ""
    is_factor: bool = False


def superscript_value(text: str) -> str:
    return text.translate(_FROM_SUPERSCRIPT)


def divide(unit: Unit, word: str, per: str) -> tuple[Unit, str]:
    """A unit over `hr`, `GPU` or `GPU-hour`, and the thing that it is per."""
    thing, _, last = word.rpartition("-")
    if unit.dimension == MONEY and word.lower() in ("m", "1m", "million", "mtok"):
        return unit.per(UNITS["Mtok"]), per
    if last in UNITS and last not in ("%", "$") and not thing[:1].isdigit():  # not `per 4k-token chat`
        return find_unit(f"{unit.symbol}/{last}") or unit.per(UNITS[last]), singular(thing.lower()) or per
    return unit, singular(word.lower())


def event_rate(event: str, period: str) -> Unit | None:
    """The unit of `req/s` or `images per minute`."""
    time = UNITS.get(period)
    if event.lower() not in EVENTS or time is None or time.dimension != TIME:
        return None
    return Unit(f"{event}/{period}", ONE / time.scale, FREQUENCY, ONE / time.scale)


def _read_unit(word: str) -> tuple[Unit, str] | None:
    if word in ("percent", "pct", "%"):
        return PERCENT, ""
    if len(word) > _MAX_LENGTH:
        return None
    word = _ABBREVIATED.get(word.lower(), word)
    # Only `b` and `B` differ in meaning by case, in a word this long.
    if unit := find_unit(word) or (len(word) > 4 and "b" not in word.lower() and find_unit(word.lower())):
        return (unit, "") if unit.dimension else None
    head, slash, tail = word.rpartition("/")
    if rate := event_rate(head, tail):
        return rate, ""
    if slash and word.count("/") < 4 and (found := _read_unit(head)):
        return divide(found[0], tail, found[1])
    head, dash, _ = word.partition("-")
    return (UNITS[head], "") if dash and head in ("bit", "byte", "token") else None


def _with_tail(numeral: Numeral, tail: str) -> Numeral | None:
    if tail in ("x", "X", "-fold", "fold") or tail.startswith("x-"):
        return numeral._replace(is_factor=True)
    if suffix := _COUNT_SUFFIX.match(tail):
        factor = COUNT_SUFFIXES.get(suffix.group().lstrip("-"), 10**9)
        numeral, tail = (
            numeral._replace(written=numeral.written.times(factor), suffix=factor),
            tail[suffix.end() :],
        )
    if tail.startswith("/"):
        if numeral.unit is None:
            return numeral._replace(per=tail[1:].lower())
        unit, per = numeral.unit, ""
        for part in tail[1:].split("/")[:3]:
            unit, per = divide(unit, part, per)
        return numeral._replace(unit=unit, per=per)
    if tail and numeral.unit is None and (found := UNIT_OF[tail.lstrip("-")]):
        return numeral._replace(unit=found[0], per=found[1])
    # `48-GPU` counts GPUs; `4th` and `3A090` are no figures at all.
    if tail.startswith("-") or tail in ("", "G", "pp"):
        return numeral._replace(noun=singular(tail.lstrip("-").lower()))
    return None


def read_numeral(token: str) -> Numeral | None:
    is_name = token[-1] == "s" and _PLURAL_NAME.fullmatch(token)
    match = _NUMERAL.fullmatch(token) if len(token) < _MAX_LENGTH and not is_name else None
    if match is None:
        if token.lower() in NUMBER_WORDS:
            return Numeral(read_number(str(NUMBER_WORDS[token.lower()])))
        label = _RATED_LABEL.fullmatch(token)
        return label and Numeral(read_number(label[1] or label[2]), UNITS["MT/s"] if label[1] else None)
    sign, dollar, digits, power, tail = match.groups("")
    if "x" in power:
        power = "e" + superscript_value(power.partition("10")[2].lstrip("^"))
    try:
        numeral = Numeral(read_number(digits + power), UNITS["$"] if dollar else None, sign)
    except (CalcError, ValueError):
        return None
    return _with_tail(numeral, tail) if tail else numeral


UNIT_OF = Memo(_read_unit)
