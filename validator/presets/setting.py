"""What free text says of the setting in which a figure holds: a benchmark's setup, and what a price buys."""

import re

from validator.calc.dimensions import DOLLARS, power_of
from validator.calc.quantity import Quantity
from validator.text.figures import figures_in
from validator.text.numerals import COUNTS
from validator.text.sentences import sentence_spans

_WORDS = {"single": 1, "dual": 2, "quad": 4, **COUNTS}
_GROUP = (
    "nodes?|cluster|platform|systems?|servers?|rack|pod|superchip|tray|baseboard|instance|box|rig|setup|vm"
)
_COUNT = rf"([0-9]{{1,4}}(?![0-9]|[.,][0-9])|{'|'.join(_WORDS)})"
_IS = r"[ _-]?(?:size)?\s?(?:=|:|of)?[\s-]?"
_DEVICE = r"(?:gpu|card|device|accelerator|chip|tpu)"
_FORMAT = r"(?:mx|nv)?fp[0-9]|bf16|int[0-9]|i?q[0-9]|w[0-9]+a"
_BATCH = re.compile(
    rf"\b(?:batch|bs|concurrency){_IS}{_COUNT}|\b{_COUNT}[ -](?:concurrent|stream\b|user\b)", re.IGNORECASE
)
_DEVICES = re.compile(
    rf"(?<![\w.]){_COUNT}(?: ?[x×] ?(?-i:[A-Z])|[ -]{_DEVICE}| (?:(?-i:[A-Z][A-Za-z]+) )?(?!{_FORMAT})(?-i:[A-Z]+[0-9]))"
    rf"|\b(?:tp|pp|ep|tensor[ _-]parallel|{_DEVICE}s){_IS}{_COUNT}| [x×]{_COUNT}(?=,|$)",
    re.IGNORECASE,
)
_WIDTH = re.compile(
    r"(?<![a-z0-9])(?:(?:mx|nv)?fp|bf|b?float|int|nf|i?q|w|f(?=16|32))([0-9]{1,2})(?![0-9])|\b([0-9]{1,2})[ -]?bit",
    re.IGNORECASE,
)
_NODE_SIZES = (2, 4, 8, 16)


def _counts(pattern: re.Pattern[str], text: str) -> list[int]:
    """Returns the distinct counts above zero that a pattern finds, in digits or in words, smallest first."""
    found = (match[match.lastindex or 0].lower() for match in pattern.finditer(text))
    return sorted({_WORDS.get(word) or int(word) for word in found} - {0})


def batch_sizes(text: str) -> list[int]:
    """Returns the batch sizes and the counts of concurrent requests that a text gives."""
    return _counts(_BATCH, text)


def device_counts(text: str) -> list[int]:
    """Returns the numbers of devices that a text gives, as in `2x H100` or `TP=4`."""
    return _counts(_DEVICES, _BATCH.sub(" ", text))


def weight_bits(text: str) -> list[int]:
    """Returns the width in bits, up to 32, of each number format that a text names."""
    return [bits for bits in _counts(_WIDTH, text) if bits <= 32]


def opening_price(text: str, stored: Quantity) -> Quantity | None:
    """Returns the price that a basis opens with, if it is the stored one or that of a node of such devices."""
    prices = [f for f in figures_in(text) if power_of(DOLLARS, f.dimension) == 1 and not f.upper]
    if not prices or not stored.value:
        return None
    end = min(
        next(sentence_spans(text, 0, len(text)))[1],
        (text + ";").index(";"),
        *(f.start for f in prices[1:2]),
    )
    opening = text[:end]
    margin = prices[0].written.result_margin
    first = prices[0].quantity(margin, margin, None)
    if first.overlaps(stored.scaled(1, 0)):
        return first.scaled(1, DOLLARS)
    counts = [count for count in device_counts(opening) if count > 1]
    node = re.search(rf"(?i)\b(?:{_GROUP})\b|[0-9] ?[x×-] ?[a-z]", opening)
    is_per_device = re.search(
        rf"(?i)(?:\bper[ -]|/|\bone |\bsingle )(?:[A-Z]\w*[0-9]\w* (?:[A-Z]\w+ )?)?{_DEVICE}|{_DEVICE}-h",
        opening[: node.start()] if node else "",
    )
    is_multiple = any(abs(first.value / stored.value / size - 1) * 50 < 1 for size in counts or _NODE_SIZES)
    return first.scaled(1, DOLLARS) if node and is_multiple and not is_per_device else None
