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

NUMBER_WORDS = {
    word: value
    for value, word in enumerate(
        "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
        "seventeen eighteen nineteen twenty".split(),
        2,
    )
} | {"thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "eighty": 80, "thirty-two": 32, "sixty-four": 64}


def singular(noun: str) -> str:
    if noun.endswith(("ches", "xes")):
        return noun[:-2]
    return noun[:-1] if noun.endswith("s") and not noun.endswith(("ss", "is")) and len(noun) > 2 else noun
