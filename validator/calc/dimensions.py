"""What kind of thing a quantity measures, such as data, time, or data over time."""

import hashlib
from functools import lru_cache

# A dimension is one integer with a signed byte for each base exponent, so that multiplying
# quantities is adding dimensions. `Quantity` keeps exponents far below a byte's range.
Dimension = int

_PHYSICAL_SYMBOLS = ("B", "s", "FLOP", "token", "J", "m", "g", "C", "°C")
CURRENCY_CODES = ("USD", "EUR", "GBP", "INR", "JPY", "CNY", "KRW", "CHF", "CAD", "AUD")
BASE_SYMBOLS = (*_PHYSICAL_SYMBOLS, *CURRENCY_CODES)
_BASES = tuple(1 << 8 * place for place in range(len(BASE_SYMBOLS)))

NUMBER = 0
DATA, TIME, OPERATIONS, TOKENS, ENERGY, LENGTH, MASS, CHARGE, TEMPERATURE = _BASES[: len(_PHYSICAL_SYMBOLS)]
# No rate of exchange is known, so each currency is a dimension of its own.
CURRENCIES = dict(zip(CURRENCY_CODES, _BASES[len(_PHYSICAL_SYMBOLS) :], strict=True))
DOLLARS = CURRENCIES["USD"]

FREQUENCY = -TIME
BANDWIDTH = DATA - TIME
THROUGHPUT = OPERATIONS - TIME
TOKEN_RATE = TOKENS - TIME
POWER = ENERGY - TIME
INTENSITY = OPERATIONS - DATA
AREA = 2 * LENGTH
VOLUME = 3 * LENGTH
CURRENT = CHARGE - TIME
VOLTAGE = ENERGY - CHARGE

NAMES = {
    NUMBER: "a plain number",
    DATA: "data",
    TIME: "time",
    OPERATIONS: "operations",
    TOKENS: "tokens",
    ENERGY: "energy",
    LENGTH: "length",
    MASS: "mass",
    CHARGE: "charge",
    TEMPERATURE: "temperature",
    FREQUENCY: "frequency",
    BANDWIDTH: "bandwidth",
    THROUGHPUT: "compute rate",
    TOKEN_RATE: "token rate",
    POWER: "power",
    INTENSITY: "arithmetic intensity",
    AREA: "area",
    VOLUME: "volume",
    CURRENT: "current",
    VOLTAGE: "voltage",
    **dict.fromkeys(CURRENCIES.values(), "money"),
}


@lru_cache(maxsize=1024)
def exponents(dimension: Dimension) -> tuple[int, ...]:
    """Returns a dimension's power of each base, in the order of `BASE_SYMBOLS`."""
    result = []
    for _ in _BASES:
        result.append((dimension + 128) % 256 - 128)
        dimension = (dimension - result[-1]) >> 8
    return tuple(result)


@lru_cache(maxsize=1024)
def power_of(base: Dimension, dimension: Dimension) -> int:
    """Returns the power of one base in a dimension: that of time in a bandwidth is -1."""
    return exponents(dimension)[_BASES.index(base)]


@lru_cache(maxsize=1024)
def without_tokens(dimension: Dimension) -> Dimension:
    """Returns a dimension without its tokens.

    Tokens are a count, which people leave unwritten: `B/token x 4096` is a number of bytes.
    """
    return dimension - power_of(TOKENS, dimension) * TOKENS


@lru_cache(maxsize=1024)
def without_counts(dimension: Dimension) -> Dimension:
    """Returns a dimension without its tokens and operations.

    Operations are a count too: twice a count of parameters is so many FLOP.
    """
    return without_tokens(dimension) - power_of(OPERATIONS, dimension) * OPERATIONS


@lru_cache(maxsize=1024)
def has_money(dimension: Dimension) -> bool:
    """Says whether a dimension has a currency in it."""
    return any(power_of(currency, dimension) for currency in CURRENCIES.values())


def dimension_of_unknown(symbol: str) -> Dimension:
    """Returns a dimension for a symbol that is not known. It lies above all the bases, and is the symbol's own."""
    digest = hashlib.blake2b(symbol.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest) << 8 * len(_BASES)


def has_unknown_unit(dimension: Dimension) -> bool:
    """Says whether a dimension has a symbol in it that is not known."""
    return dimension != sum(power * base for power, base in zip(exponents(dimension), _BASES, strict=True))
