"""The claim reader on its own examples, on Markdown and tables, and on spoiled results."""

import json
import shutil

import pytest

from tests import spoiling
from tests.support import PROJECT, labelled, variants, verdicts
from validator.claims.prose.forms import FORMS
from validator.claims.prose.reader import read_claims
from validator.model import Place
from validator.text.page import plain_page


def forms_of(text):
    return [(each.claim.name, each.verdict) for each in read_claims(Place(""), plain_page(text))]


@pytest.mark.parametrize(("name", "template"), [(form.name, text) for form in FORMS for text in form.reads])
def test_a_form_reads_its_sentences(name, template):
    assert list(map(forms_of, variants(template))) == [[(name, "holds")], [(name, "fails")]]


@pytest.mark.parametrize("text", [text for form in FORMS for text in form.leaves])
def test_a_form_leaves_what_it_must(text):
    assert {verdict for _, verdict in forms_of(text)} <= {"unchecked"}


@pytest.mark.parametrize(
    "case", labelled("cases.jsonl"), ids=lambda case: case.get("wrong", case.get("right"))[:50]
)
def test_each_known_kind_of_mistake(case):
    in_record = case["in"] == "notes"
    assert "fails" not in verdicts(case.get("right", ""), in_record=in_record)
    if "wrong" in case:
        found = verdicts(case["wrong"], in_record=in_record)
        assert "fails" in found or (case["form"] == "cross-sentence" and "holds" not in found)


@pytest.mark.parametrize(
    ("text", "right", "wrong"),
    [
        ("The fabric moves 1,200 GB/s. Each port gets 1200 / 6 = {}.", "200 GB/s", "200 MB/s"),
        ("The weights take `70*10**9*2/2**30 = {}`.", "130.39GB", "130.39MB"),
        ("The logits take `2 * 49152 * 151552 / 2**30 = {}`.", "13.9GiB", "13.9MiB"),
        ("It takes `2 * 1024 * 4096 / 1e8 = {}`.", "83.9ms", "0.0839ms"),
        ("The runs show a {} difference (410.2 s vs around 400.5 s).", "2.4%", "0.002%"),
        ("It gives a {} reduction (6 seconds vs. 24 seconds).", "75%", "-75%"),
    ],
)
def test_numbers_that_fit_confirm_nothing_that_the_text_puts_in_doubt(text, right, wrong):
    assert verdicts(text.format(right)) == ["holds"]
    assert verdicts(text.format(wrong)) in (["unchecked"], ["fails"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2 x 3 = -6", "fails"),
        ("8 x 67 TFlop/s = 536 GFlop/s", "fails"),
        ("4 x 100 Gib/s = 400 GiB/s", "fails"),
        ("4 x 3 km = 12 mm", "fails"),
        ("4 x 3 kPa = 12 Pa", "unchecked"),
        ("1e12 / 9.89e14 = 0.00101 ms", "unchecked"),
        ("ceil(170 / 80) = 2", "fails"),
        ("Take d = 4096. Then 2 * d = 8,192.", "holds"),
        ("10 / 3 = exactly 3.3", "fails"),
        (r"$\frac{2 \cdot 10^{3}}{4} = 500$", "holds"),
        ("1. ```sh\n   2 x 2 = 5\n   ```\n\n2 x 4 = 10", "fails"),
        ("    2 x 2 = 5\n\n<pre>2 x 2 = 5</pre>\n\n<!-- 2 x 2 = 5 -->\n\n`2*8*128 = 2048`", "holds"),
    ],
)
def test_written_arithmetic(text, expected):
    assert verdicts(text, in_record=False) == [expected]


def test_a_text_file_is_not_markdown(kb):
    for name in ("a.md", "a.txt"):
        kb.write(f"docs/{name}", "Text.\n\n    2 x 4 = 10\n")
    assert kb.only()["path"] == "docs/a.txt"


@pytest.mark.parametrize("factor", ["10", "8", "0.001"])
def test_a_spoiled_result_never_holds(factor):
    texts = [row["text"] for row in labelled("claims.jsonl") if row["label"] == "holds"]
    assert sum(len(spoiling.results_that_hold(text)) for text in texts) > 50
    assert [spoiled for text in texts for spoiled in spoiling.still_holding(text, factor)] == []


@pytest.mark.parametrize(
    "rows",
    [
        ["1 | 71.8% | 71.8%", "2 | 71.8% | 34.9%", "4 | 71.8% | 18.1%", "8 | 71.8% | 3.4%"],
        ["1 | 0.001 | 0.999", "1 | 0.01 | 0.990", "1 | 0.05 | 0.950", "1 | 0.2 | 0.800", "0 | 1.0 | 0.000"],
        ["3 | 5 | 6.1", "7 | 5 | 14.3", "11 | 5 | 22.4", "13 | 5 | 26.5", "17 | 5 | 99.9"],
        [
            "913 | 217 | 4.21x",
            "705 | 390 | 1.81x",
            "1460 | 201 | 7.26x",
            "377 | 118 | 3.19x",
            "41 | 97 | 2.37x",
        ],
    ],
    ids=["settings", "a zero", "a fitted constant", "a row where more is better"],
)
def test_a_table_that_fits_by_chance_or_by_a_constant_fails_nothing(rows):
    text = "| A | B | C |\n|---|---|---|\n" + "".join(f"| {row} |\n" for row in rows)
    assert "fails" not in verdicts(text, in_record=False)


def test_a_factor_that_may_be_one_explains_nothing():
    rows = ["big | 82.2 | 96.1 | 12.2 | 320 | 1.0", "small | 81.1 | 95.3 | 11.9 | 256 | 1.0"]
    text = "| Model | Top | Five | Size | Side | Crop |\n|---|---|---|---|---|---|\n" + "".join(
        f"| {row} |\n" for row in rows
    )
    assert verdicts(text, in_record=False) == []


def test_a_month_that_is_converted_by_hand_can_fail():
    assert [verdicts(f"It costs $2/hr x 730 = ${n}/month.") for n in (1460, 1640)] == [["holds"], ["fails"]]


def test_sliding_window_layers_keep_a_cache(empty):
    layers = ["sliding_attention", "full_attention"] * 2
    shape = {
        "num_layers": 4,
        "num_kv_heads": 8,
        "head_dim": 64,
        "layer_types": layers,
        "attention_layer_indices": [1, 3],
    }
    empty.model("windowed", kv_cache_bytes_per_token=4 * 8 * 64 * 4, **shape)
    assert empty.findings() == []


def test_a_link_total_may_count_both_directions(empty):
    empty.link(
        "mesh",
        bandwidth_gbps=25,
        link_count=18,
        bandwidth_basis="Per link, one way. The total is 900 GB/s bidirectional.",
    )
    assert empty.findings() == []
    empty.edit("data/interconnect/mesh.json", "25", "50")
    assert empty.rules() == ["claim-derived"]


def test_a_baseline_of_the_first_release_covers_the_same_claims(empty):
    shutil.copytree(PROJECT / "tests/released", empty.root, dirs_exist_ok=True)
    stored = empty.load("kbcheck-baseline.json")["entries"]
    report = empty.report("--strict")
    assert (report["findings"], report["baseline"]["stale"], report["summary"]["baselined"]) == (
        [],
        [],
        len(stored),
    )
    empty.run("baseline")
    assert sorted(map(json.dumps, empty.load("kbcheck-baseline.json")["entries"])) == sorted(
        map(json.dumps, stored)
    )
