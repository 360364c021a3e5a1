"""The honest ways to read one written figure. A *reading* is a set of these flags, and 0 takes all as it is written."""

from functools import lru_cache

from validator.calc.dimensions import DATA, TIME, has_money, has_unknown_unit, power_of
from validator.calc.exact import ONE, Fraction
from validator.calc.units import Unit

AS_WRITTEN = 0
# KB for KiB, MB for MiB, and GB or above for GiB or above. In one calculation, each means one thing throughout.
BINARY_KB, BINARY_MB, BINARY_GB = 1, 2, 4
BINARY_K, BINARY_M = 8, 16  # the count 128K for 131,072, and 1M for 1,048,576
SHORT_MONTH = 32  # 720 hours, and not 730
ROUNDED = 64  # a whole measurement, such as 44 ms, was rounded
# These three are never tried as alternatives.
BINARY_RATES = 128  # GB/s for GiB/s, which confirms nothing
PRICED_BYTES = 256  # a unit such as $/GB is present, so that no size is binary
EXACT_CONSTANTS = 512  # a decimal that is typed into the expression was not rounded

BINARY_BYTES = BINARY_KB | BINARY_MB | BINARY_GB
BINARY = BINARY_BYTES | BINARY_K | BINARY_M
_ALTERNATIVES = BINARY | SHORT_MONTH | ROUNDED

_KIBI = Fraction(1024, 1000)
_SUFFIX_FLAGS = {10**3: BINARY_K, 10**6: BINARY_M}
_SUFFIX_FACTORS = {BINARY_K: _KIBI, BINARY_M: _KIBI**2}
_NOTES = {
    BINARY_KB: "KB read as KiB",
    BINARY_MB: "MB read as MiB",
    BINARY_GB: "GB read as GiB",
    BINARY_K: "K read as 1,024",
    BINARY_M: "M read as 1,024²",
    SHORT_MONTH: "a month of 30 days",
}


def _byte_flag(unit: Unit) -> int:
    if unit.binary == unit.scale:
        return 0
    if has_money(unit.dimension) or has_unknown_unit(unit.dimension):  # `¥` is of no one currency
        return PRICED_BYTES
    if power_of(DATA, unit.dimension) > 0 > power_of(TIME, unit.dimension):
        return BINARY_RATES
    gap = max(unit.binary / unit.scale, unit.scale / unit.binary)
    return {_KIBI: BINARY_KB, _KIBI**2: BINARY_MB}.get(gap, BINARY_GB)


@lru_cache(maxsize=4096)
def flags_of(unit: Unit | None, suffix: int = 1) -> int:
    """Returns the flags that bear on a number with this unit, and with a suffix such as the thousand of `128K`."""
    flags = _SUFFIX_FLAGS.get(suffix, 0)
    if unit is None:
        return flags
    if has_money(unit.dimension):
        flags = 0
    if unit.months:
        flags |= SHORT_MONTH
    return flags | _byte_flag(unit)


@lru_cache(maxsize=4096)
def factor_of(unit: Unit | None, suffix: int, reading: int) -> Fraction:
    """Returns how many times larger such a number is in a reading than it is as written."""
    reading &= flags_of(unit, suffix)
    factor = _SUFFIX_FACTORS.get(reading & (BINARY_K | BINARY_M), ONE)
    if unit and reading & (BINARY_BYTES | BINARY_RATES):
        factor *= unit.binary / unit.scale
    if unit and reading & SHORT_MONTH:
        factor *= Fraction(720, 730) ** unit.months
    return factor


@lru_cache(maxsize=1024)
def readings(flags: int) -> tuple[int, ...]:
    """Returns each reading of a calculation whose figures have these flags, the plainest first."""
    if flags & PRICED_BYTES:
        flags &= ~BINARY_BYTES
    flags &= _ALTERNATIVES
    return tuple(reading for reading in range(flags + 1) if not reading & ~flags)


def notes_on(reading: int) -> list[str]:
    """Returns a reading in words, such as "GB read as GiB"."""
    return [note for flag, note in _NOTES.items() if reading & flag]
