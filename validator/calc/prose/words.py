"""Closed classes of English words that several forms share."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


CLAUSE_ENDS = word_set(", ; : . | — ? !")
DETERMINERS = word_set("the a an its their this that these those our his her")
COPULAS = word_set("is are was were be being sits sit it's that's")
VERBS = COPULAS | word_set(
    "give gives giving gave yields yielding make makes making has have had holds hold needs need "
    "takes take would will should can could does do comes come gets get means mean implies requires "
    "costs uses runs reads leaves leaving becomes reaches puts works shows says lists provides delivers"
)
LINKERS = word_set("so which while whereas but because since when where if then thus hence therefore i.e")
# A figure's own phrase ends at one of these.
STOPS = VERBS | LINKERS
PREPOSITIONS = word_set("at with on in for using under over across from to by of per after before")
CONTRASTS = word_set("but despite although though yet while whereas unlike not only even however without")
COMPARERS = word_set("vs against than compared instead rather unlike whereas while")
CONSEQUENCES = word_set("so thus hence therefore i.e = ≈ -> means meaning implies implying")
# What was observed need not equal what the arithmetic allows.
OBSERVED = word_set(
    "measured measures measure observed achieved achieves achieving achievable practice actual actually "
    "effective effectively usable sustained sustains real realistic realistically typical typically "
    "overhead reserve reserved efficiency utilization utilisation headroom net visible available"
)
SETTINGS = word_set(
    "batch bs context ctx concurrency tp pp dp ep length seq threads rank depth window size k year version"
)

DEVICES = word_set("gpu card chip device accelerator module board oam tpu part unit rank")
HOSTS = word_set("node server instance vm host chassis system machine box")
LINKS = word_set("link port lane nic adapter")
# Things that are counted by the second, as tokens are.
EVENTS = word_set(
    "req reqs request requests query queries image images img sample samples seq sequences it iterations steps frames"
)

_SMALL_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
).split()
_TENS = dict(
    zip("twenty thirty forty fifty sixty seventy eighty ninety".split(), range(20, 100, 10), strict=True)
)
# `one` is left out, as it is nearly always a pronoun or an article.
NUMBER_WORDS = (
    {word: value for value, word in enumerate(_SMALL_NUMBERS[1:], 2)}
    | _TENS
    | {
        f"{ten}-{word}": _TENS[ten] + value
        for ten in _TENS
        for value, word in enumerate(_SMALL_NUMBERS[:9], 1)
    }
)


def singular(noun: str) -> str:
    if noun.endswith(("ches", "xes")):
        return noun[:-2]
    return noun[:-1] if noun.endswith("s") and not noun.endswith(("ss", "is")) and len(noun) > 2 else noun
