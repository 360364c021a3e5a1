from validator.model import ERROR
from validator.rules.base import Rule, example

RULE = Rule(
    "claim-equation",
    ERROR,
    "Arithmetic written out in prose does not give its stated result.",
    "Equations, chains of them, and results followed by their arithmetic are rerun with their units. "
    "Rounding is allowed for, and so are the factors that the field leaves unwritten. A claim fails "
    "only if every honest reading of it fails.",
    failing=example("flops", "fabric", "notes: Seven links give 7 x 128 = 869 GB/s."),
    passing=example("flops", "fabric", "notes: Seven links give 7 x 128 = 896 GB/s."),
)
