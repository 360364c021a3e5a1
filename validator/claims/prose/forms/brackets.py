"""Arithmetic in brackets, with no equals sign. Brackets also hold shapes and settings, so units must tie the two."""

from validator.calc.arithmetic import value_of
from validator.calc.exact import CalcError
from validator.calc.figure import figures_of
from validator.calc.tree import Chain
from validator.claims.prose.arithmetic import side_at
from validator.claims.prose.forms.form import Reading, cue, form
from validator.text.patterns import Match

_PRODUCT = cue("(", r"[~$]?[0-9][^()]{0,40}?(?:[×÷*]| [x/] |[0-9]x[0-9])")


@form(
    "MEASURE:stated (:open MEASURE|COUNT ..9+MEASURE|COUNT|×|*|/|÷ )",
    cue=_PRODUCT,
    reads=[
        "It moves {300|400} GB/s (6 x 400 Gbps ports).",
        "The ridge is {295|195} flop/byte (989 TFLOPS / 3.35 TB/s).",
    ],
    leaves=[
        "Each switch port is 400GbE (8x56G).",
        "The heartbeat is 10 s (3 x 10 s at most).",
        "The cache has 384 KB (6 cores × 32 KB code + 32 KB data).",
        "It takes 30 ms (12 ms / 18 ms).",
        "The log takes 2.4 KB (200 x 6).",
    ],
)
def product_in_brackets(match: Match) -> Reading | None:
    """Reads a figure as the result of the arithmetic in the brackets after it."""
    stated, side = match.figures["stated"], side_at(match.sentence, None, match.index("open") + 1)
    if not side or side.after != match.end - 1 or not isinstance(side.tree, Chain):
        return None
    try:
        is_tied = (
            stated.kind
            and not (stated.unit and stated.unit.is_width)
            and value_of(side.tree).dimension == stated.dimension
        )
    except CalcError:
        return None
    builds_on_it = any(figure.value == stated.value for figure in figures_of(side.tree))
    is_list = side.tree.rest[0][0] == "/" and not figures_of(side.tree)[-1].unit
    if not is_tied or builds_on_it or is_list:
        return None
    return Reading(stated, (side.tree,), is_loose=True, is_arithmetic=True)


FORMS = (product_in_brackets,)
