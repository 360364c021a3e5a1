"""Seeded property tests of the loaders, the splicer, the expression parser and the prose reader."""

import contextlib
import json
import re
import tempfile
from fractions import Fraction
from pathlib import Path

import yaml
from hypothesis import given
from hypothesis import strategies as st

from tests import invariants
from tests.styles import saved_record
from tests.support import KnowledgeBase, verdicts
from validator import api
from validator.calc.evaluate import evaluate
from validator.calc.exact import CalcError
from validator.calc.values import Scope
from validator.syntax.document import Document

IDS, CODENAMES = "affected_by_hardware", "affected_by_architecture"
EXPANSIONS = {
    "mi300x": "amd-instinct-mi300x",
    "MI300X": "amd-instinct-mi300x",
    "mi300a": "amd-instinct-mi300a",
}
KNOWN_CODENAMES = ["gfx942", "ampere"]

texts = st.text(st.characters(codec="utf-8"), max_size=12)
values = st.recursive(
    st.none() | st.booleans() | st.integers(-(10**20), 10**20) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=8,
)


@st.composite
def broken_records(draw):
    names = [*EXPANSIONS, *KNOWN_CODENAMES, "amd-instinct-mi300x", "a100"]
    fields = {
        "id": "decode",
        IDS: draw(st.lists(st.sampled_from(names), unique=True, max_size=5)),
        "name": "Décodé ✓",
    }
    if draw(st.booleans()):
        fields[CODENAMES] = draw(
            st.lists(st.sampled_from([*KNOWN_CODENAMES, "amd-instinct-mi300a"]), unique=True)
        )
    fields = dict(draw(st.permutations(list(fields.items()))))
    return fields, *draw(saved_record(fields))


@given(broken_records())
def test_fix_refs_changes_only_what_it_must_and_converges(case):
    fields, suffix, text, encoding, comments = case
    with tempfile.TemporaryDirectory() as folder:
        file = (
            KnowledgeBase(Path(folder))
            .with_hardware()
            .write(f"data/flops/decode.{suffix}", text.encode(encoding))
        )
        api.plan_fixes(folder, cache=False).apply()
        assert api.plan_fixes(folder, cache=False).changes == ()
        content = file.read_bytes()
    after = content.decode(encoding)
    assert after.encode(encoding) == content
    result = json.loads(after) if suffix == "json" else yaml.safe_load(after)
    everything = {EXPANSIONS.get(name, name) for name in fields[IDS] + fields.get(CODENAMES, [])}
    assert sorted(result[IDS]) == sorted(everything - set(KNOWN_CODENAMES))
    assert sorted(result.get(CODENAMES, [])) == sorted(everything & set(KNOWN_CODENAMES))
    assert sorted(re.findall(r"# note \d+, é\]", after)) == sorted(comments)
    assert after.endswith("\n") == text.endswith("\n")
    assert after.count("\r\n") == (after.count("\n") if "\r\n" in text else 0)
    untouched = [
        line for line in text.splitlines() if re.match(r'\s*"?(id|name)\b', line) and "affected" not in line
    ]
    assert all(line.rstrip(" ,") in after for line in untouched)
    if len(result[IDS]) == len(fields[IDS]) and result.get(CODENAMES) == fields.get(CODENAMES):
        assert after == re.sub(r"(?<!-)\b(mi300[xa]|MI300X)", lambda name: EXPANSIONS[name.group()], text)


@given(values, st.sampled_from([None, 1]), st.booleans())
def test_json_loads_and_locates(value, indent, ascii_only):
    text = json.dumps({"field": value}, indent=indent, ensure_ascii=ascii_only)
    document = Document("a.json", text)
    assert document.value == {"field": value}
    assert json.loads(text[slice(*document.locate(("field",)))]) == value


@given(values, st.sampled_from([None, True, False]))
def test_yaml_loads_what_was_dumped(value, flow):
    text = yaml.safe_dump({"field": value}, default_flow_style=flow, default_style='"')
    assert Document("a.yaml", text).value == {"field": value}


@given(
    st.lists(
        st.sampled_from(["it's", 'a"b', "é😀", "\\", "\n", "\n\n", "\t", "  ", "word", "#", ": "]),
        max_size=25,
    ),
    st.sampled_from(["json", "'", '"', "|", ">"]),
)
def test_a_span_is_found_through_escapes_and_folding(pieces, style):
    value = " ".join([*pieces, "MARK", *pieces])
    text = (
        json.dumps({"f": value})
        if style == "json"
        else yaml.safe_dump({"f": value}, default_style=style, width=20)
    )
    start = value.index("MARK")
    assert (
        text[
            slice(
                *Document("a.json" if style == "json" else "a.yaml", text).locate(("f",), (start, start + 4))
            )
        ]
        == "MARK"
    )


def fragments(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=24).map("".join)


@given(fragments(*"[]{}:,-?&*!|>'\"#%\t\n ", "a", "1", ": ", "- ", "\n  ", "<<", "---", "\r\n", "\x85", "\\"))
def test_any_text_loads_or_is_refused_and_parsers_agree(text):
    invariants.loaders(text)
    invariants.splicer(text)


@given(
    fragments(*'()[]^*/+-.,~$%"', "9", "0", "1e99", " GB", "/s", "B", "max(", "[[a]]", "x", " ", "not ", "==")
)
def test_any_expression_evaluates_or_is_refused(text):
    invariants.expressions(text)


arithmetic = st.recursive(
    st.integers(0, 999).map(lambda n: (str(n), Fraction(n))),
    lambda inner: (
        st.tuples(inner, st.sampled_from("+-*/"), inner)
        .filter(lambda parts: parts[1] != "/" or parts[2][1])
        .map(
            lambda p: (
                f"({p[0][0]} {p[1]} {p[2][0]})",
                getattr(p[0][1], {"+": "__add__", "-": "__sub__", "*": "__mul__", "/": "__truediv__"}[p[1]])(
                    p[2][1]
                ),
            )
        )
    ),
    max_leaves=6,
)


@given(arithmetic)
def test_arithmetic_is_exact(case):
    assert evaluate(case[0], Scope()).value == case[1]


@given(
    st.lists(st.integers(1, 99999), min_size=2, max_size=3),
    st.sampled_from("+-*/"),
    st.lists(st.integers(-5, 5), min_size=3, max_size=3),
)
def test_an_interval_holds_every_value_that_rounds_to_the_inputs(tenths, operator, nudges):
    written = operator.join(f"{n // 10}.{n % 10}" for n in tenths)
    actual = operator.join(f"({10 * n + nudge}/100)" for n, nudge in zip(tenths, nudges, strict=False))
    with contextlib.suppress(CalcError):
        interval = evaluate(written, Scope())
        assert interval.low <= evaluate(actual, Scope()).value <= interval.high


@given(
    st.lists(st.integers(2, 1900), min_size=2, max_size=5),  # a larger one may be a year
    st.sampled_from([" x ", "*", " × ", " times "]),
    st.sampled_from(["", " bytes", " GB/s"]),
)
def test_a_true_product_holds_and_a_spoiled_one_fails(factors, times, unit):
    factors = factors[:3] if unit == " GB/s" else factors  # a longer product is taken to be in bytes
    product = 1
    for factor in factors:
        product *= factor
    for result, verdict in ((product, "holds"), (product * 3 // 2 + 1, "fails")):
        text = f"The total is {times.join(map(str, factors))} = {result:,}{unit}, as planned."
        assert verdicts(text) == [verdict]


@given(
    fragments(
        *"()=/+-,;:%$~²",
        *(
            f" {word} "
            for word in "x vs of from to each per half than is 0 8 2x 1.5 GB GB/s W ms tok/s bidirectional links".split()
        ),
        "16",
        "0",
    )
)
def test_any_prose_is_read_without_error(text):
    invariants.prose(text)
