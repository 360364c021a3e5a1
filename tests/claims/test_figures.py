"""Copies of a record's figures: `claim-fact`, `claim-stale`, `quotes` and `fix-figures`."""

import pytest

PARTS = {
    "amd-k100": (80, 3350, 989.5),
    "amd-k200": (141, 4800, 1021.3),
    "amd-k300": (192, 5300, 1307.4),
    "amd-k400": (48, 864, 362.1),
}
K100, PAGE = "data/accelerators/amd-k100.json", "docs/parts.md"
TABLE = "| Part | Memory | TB/s | Ridge | Load (GB) | Steps/s |\n|---|---|---|---|---|---|\n" + "".join(
    f"| [[{name}]] | {memory} GB | {rate / 1000:.3g} | **{1000 * peak / rate:.1f}** | {load} | {rate / load:.1f} |\n"
    for (name, (memory, rate, peak)), load in zip(PARTS.items(), (13.2, 27.4, 61.7, 9.3), strict=True)
)


@pytest.fixture
def parts(empty):
    for name, (memory, rate, peak) in PARTS.items():
        rows = [{"precision": "bf16", "tflops": peak, "basis": "derived"}]
        empty.accelerator(
            name,
            name=name.replace("-", " ").upper(),
            vendor="amd",
            vram_gb=memory,
            memory_bandwidth_gbps=rate,
            flops=rows,
        )
    empty.write(PAGE, TABLE)
    empty.git("init", "-q")
    empty.commit()
    assert empty.findings() == []
    return empty


def correct(kb, new="3250"):
    kb.commit() if kb.git("status", "--short") else None
    kb.edit(K100, '"memory_bandwidth_gbps": 3350', f'"memory_bandwidth_gbps": {new}')


@pytest.mark.parametrize(
    ("right", "wrong"), [("141 GB", "114 GB"), ("| 5.3 |", "| 3.5 |"), ("212.8", "221.8")]
)
def test_a_spoiled_cell_points_at_its_field(parts, right, wrong):
    parts.edit(PAGE, right, wrong)
    finding = parts.only()
    assert (finding["rule"], parts.underlined(finding)) == ("claim-fact", wrong.strip("| "))
    assert finding["related"][0]["path"].startswith("data/accelerators/")


@pytest.mark.parametrize(
    "text",
    [
        "[[amd-k100]] has 96 GB of HBM3.",
        "`amd-k100` has 96 GB of HBM3.",
        "Take the AMD K100 (96 GB, 3,350 GB/s).",
        "## Versus the K200\n\nK100 has 96 GB of HBM3.",
    ],
)
def test_prose_names_its_subject_in_many_ways(parts, text):
    parts.write("docs/a.md", text)
    assert (parts.only()["value"], parts.only()["candidates"]) == ("96 GB", ["80 GB"])


def test_a_record_contradicts_itself_but_may_quote_a_rival(parts):
    parts.edit(K100, '"sources"', '"notes": "It has 96 GB of HBM3. The K300 has 192 GB of HBM3.", "sources"')
    assert parts.only()["value"] == "96 GB"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ('[Ridge] = flops[precision == "bf16" and dense].tflops / memory_bandwidth_gbps', None),
        ("[Steps/s] = [TB/s] / [Load]", None),
        ("[Rigde] = 1", "no column `Rigde`"),
        ("[Ridge] = tflop / (", "cannot be read"),
    ],
)
def test_a_stated_formula(parts, formula, message):
    parts.write(PAGE, f"<!-- kbcheck: {formula} -->\n\n{TABLE}")
    assert [message in finding["message"] for finding in parts.findings()] == [True] * bool(message)


@pytest.mark.parametrize("options", [["--since", "HEAD"], ["--tracked"], ["--staged"]])
def test_a_small_correction_leaves_stale_copies(parts, options):
    parts.write(
        "docs/a.md",
        "The K100 has 3,350 GB/s. Its rival, the Z9, has 3,350 GB/s.\n\nThe K100 was corrected from 3,350 GB/s.\n",
    )
    correct(parts, "3352")
    parts.git("add", "-A")
    found = [(f["rule"], f["path"], f["line"], f["value"]) for f in parts.findings(*options)]
    assert found[:2] == [("claim-stale", "docs/a.md", 1, "3,350 GB/s"), ("claim-stale", PAGE, 3, "3.35")]
    assert {item[:3] for item in found[2:]} == {("claim-stale", PAGE, 3)}


def test_fix_figures_keeps_each_copys_form_and_every_other_byte(parts):
    prose = "The K100 has {}.\r\n\r\nThe K100's 3.35 TB/s is lower than the K200's.\r\n\r\n> The K100 has 3,350 GB/s.\r\n"
    parts.write("docs/a.md", prose.format("3,350 GB/s").encode("utf-16"))
    parts.flop_yaml("notes: >-\n  The K100 has\n  3350 GB/s.  # kept\n")
    correct(parts)
    before = parts.snapshot()
    assert "+| [[amd-k100]]" in parts.spawn("fix-figures", "--diff").out
    assert parts.snapshot() == before

    answer = parts.run("fix-figures", "--format", "json").json
    assert [(row["line"], row["old"]) for row in answer["left"]] == [(3, "3.35 TB/s"), (5, "3,350 GB/s")]
    assert (after := parts.snapshot()) == before | {
        "docs/a.md": prose.format("3,250 GB/s").encode("utf-16"),
        "data/flops/decode.yaml": before["data/flops/decode.yaml"].replace(b"3350", b"3250"),
        PAGE: TABLE.replace("3.35 | **295.4** | 13.2 | 253.8", "3.25 | **304.5** | 13.2 | 246.2").encode(),
    }
    parts.run("fix-figures")
    assert parts.snapshot() == after


def test_digits_are_added_only_where_the_change_would_not_show(parts):
    correct(parts, "3352")
    parts.run("fix-figures")
    assert "| 3.352 | **295.2** |" in parts.read(PAGE)


def test_a_cell_that_follows_from_a_corrected_cell(parts):
    parts.write(
        PAGE,
        "<!-- kbcheck: [Twice] = 2 * [GB/s] -->\n\n| Part | GB/s | Twice |\n|---|---|---|\n"
        "| amd-k100 | 3,350 | 6,700 |\n| amd-k200 | 4,800 | 9,600 |\n",
    )
    correct(parts)
    parts.run("fix-figures")
    assert "| 3,250 | 6,500 |" in parts.read(PAGE)


def test_a_waived_copy_stays(parts):
    parts.write("docs/a.md", "The K100 has 3,350 GB/s.\n")
    correct(parts)
    assert parts.run("waive", "docs/a.md:1", "--reason", "As announced.").status == 0
    parts.run("fix-figures")
    parts.git("add", "-A")
    assert ("3,350" in parts.read("docs/a.md"), parts.findings("--tracked")) == (True, [])
    assert parts.report()["baseline"]["stale"] == []


def test_who_repeats_this(parts):
    quotes = parts.run("quotes", "amd-k100", "memory_bandwidth_gbps", "--format", "json").json["quotes"]
    assert [(quote["text"], quote["is_computed"]) for quote in quotes] == [
        ("3.35", False),
        ("295.4", True),
        ("253.8", True),
    ]
    assert "docs/parts.md:3:18  80 GB" in parts.run("quotes", "amd-k100").out
    assert "did you mean `vram_gb`" in parts.run("quotes", "amd-k100", "vram").err


def test_a_quoting_file_is_a_dependent(parts):
    parts.flop("reader", notes="The K100 has 80 GB of HBM3.")
    assert "flops/reader" in parts.run("refs", "amd-k100", "--transitive", "--format", "json").json["affects"]
    correct(parts)
    assert "- `flops/reader`" in parts.run("check", "--since", "HEAD", "--format", "markdown").out


@pytest.mark.parametrize(
    ("field", "old", "new", "unit"),
    [("memory_bandwidth_gbps", 4800, 4470, "GB/s"), ("vram_gb", 141, 131, "GB of HBM3")],
)
def test_a_corrected_copy_is_not_taken_for_the_old_value_in_binary_units(parts, field, old, new, unit):
    parts.write("docs/a.md", f"The K200 has {old} {unit}.\n")
    parts.commit()
    parts.edit("data/accelerators/amd-k200.json", f'"{field}": {old}', f'"{field}": {new}')
    parts.run("fix-figures")
    once = parts.snapshot()
    parts.run("fix-figures")
    assert (parts.read("docs/a.md"), parts.snapshot()) == (f"The K200 has {new} {unit}.\n", once)
    assert parts.findings("--tracked") == []


def test_a_copy_that_takes_another_rows_old_value_is_corrected_once(parts):
    def rates(bf16, fp8):
        rows = [{"precision": p, "tflops": t, "basis": "derived"} for p, t in (("bf16", bf16), ("fp8", fp8))]
        parts.accelerator("amd-k900", name="AMD K900", vendor="amd", flops=rows)

    rates(653, 1306)
    parts.write("docs/a.md", "The K900 has 653 TFLOPS.\n")
    parts.commit()
    rates(1306, 2612)
    parts.run("fix-figures")
    parts.run("fix-figures")
    assert parts.read("docs/a.md") == "The K900 has 1306 TFLOPS.\n"


def test_a_rate_is_never_read_in_binary_units(parts):
    parts.write("docs/a.md", "The K200 has 4,470 GB/s of memory bandwidth.\n")
    assert parts.only()["candidates"] == ["4,800 GB/s"]


@pytest.mark.parametrize(
    "text",
    ["In 2023 the K100 launched with 3,350 GB/s.", "The K100 has 3,350 GB/s, or 670 GB/s per stack."],
)
def test_history_and_shares_are_left_for_a_person(parts, text):
    parts.write("docs/a.md", text)
    correct(parts)
    left = parts.run("fix-figures", "--format", "json").json["left"]
    assert ([row["old"] for row in left], parts.read("docs/a.md")) == (["3,350 GB/s"], text)
    parts.run("fix-figures", "--unsafe")
    assert parts.read("docs/a.md") == text.replace("3,350", "3,250")


def test_a_column_that_drops_digits_goes_on_dropping_them(parts):
    rows = "".join(f"| [[{name}]] | {7 * 10**9 // rate:,} |\n" for name, (_, rate, _) in PARTS.items())
    parts.write(PAGE, "| Part | Tokens |\n|---|---|\n" + rows)
    correct(parts, "3251")
    assert "fitted constant" in parts.run("fix-figures").out
    parts.run("fix-figures", "--unsafe")
    assert f"| {7 * 10**9 // 3251:,} |" in parts.read(PAGE)


def test_a_rating_is_a_copy_of_the_field(kb):
    kb.write("docs/a.md", "The MI300X is rated at 650 W TDP.\n")
    assert kb.underlined(kb.only()) == "650 W"


def left_after(kb, text, *options):
    kb.write("docs/a.md", text)
    correct(kb)
    rows = kb.run("fix-figures", "--format", "json", *options).json["left"]
    return [(row["old"], row["new"], row["reason"]) for row in rows if row["path"] == "docs/a.md"]


@pytest.mark.parametrize(
    "text",
    [
        "According to its maker, the K100 has 3,350 GB/s.",
        "We measured 3,350 GB/s on the K100.",
        "The K100's successor has 3,350 GB/s.",
        "See the post *The K100 has 3,350 GB/s*.",
        "*The K100 has 3,350 GB/s*",
        'They say: "It is new. The K100 has 3,350 GB/s. Buy it."',
        "| Part | Measured GB/s |\n|---|---|\n| K100 | 3,350 |\n| K200 | 4,800 |\n| K300 | 5,300 |\n",
    ],
)
def test_what_is_not_certain_is_only_offered(parts, text):
    ((old, new, _),) = left_after(parts, text)
    assert (new, parts.read("docs/a.md")) == (old.replace("3,350", "3,250"), text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("## K100 (3,350 GB/s)", "heading"), ("The K100 has 3,350 GB/s (5 x 670 GB/s).", "arithmetic")],
)
def test_even_unsafe_breaks_nothing(parts, text, reason):
    parts.write("docs/a.md", text)
    correct(parts, "2000")
    (row,) = parts.run("fix-figures", "--unsafe", "--format", "json", "docs/a.md").json["left"]
    assert (reason in row["reason"], parts.read("docs/a.md")) == (True, text)


def test_every_other_place_with_the_old_value_is_listed_and_fails_nothing(parts):
    text = "The K100 is quick.\n\nIt moves 3.35 TB/s.\n\n```\nrate = 3350\n```\n"
    parts.write("docs/unrelated.md", "Something else moves 3.35 TB/s.\n")
    assert [row[:2] for row in left_after(parts, text)] == [("3.35 TB/s", None), ("3350", None)]
    report = parts.report("--since", "HEAD", "--strict")
    assert report["findings"] == []
    assert [(p["path"], p["line"]) for p in report["review"]["old_values"]] == [
        ("docs/a.md", 3),
        ("docs/a.md", 6),
    ]
    assert "`docs/a.md:6`" in parts.run("check", "--since", "HEAD", "--format", "markdown").out


def test_what_may_follow_from_a_corrected_figure_is_named(parts):
    left = left_after(parts, "The K100 has 3,350 GB/s. A step then takes 41.8 ms.\n\nIt costs $25.\n")
    assert left == [("41.8 ms", None, "it may follow from `3,350 GB/s`, which is corrected")]


def test_a_column_relative_to_one_row_follows_in_every_row(parts):
    rows = "".join(f"| {name} | {rate} | {rate / 3350:.2f} |\n" for name, (_, rate, _) in PARTS.items())
    parts.accelerator("amd-k500", memory_bandwidth_gbps=6000)
    left_after(
        parts,
        "| Part | GB/s | Relative |\n|---|---|---|\n" + rows + "| amd-k500 | 6000 | 1.79 |\n",
        "--unsafe",
    )
    assert "3250 | 1.00 |\n| amd-k200 | 4800 | 1.48 |" in parts.read("docs/a.md")


def test_a_cell_that_is_no_figure_is_unchecked_under_a_stated_formula(parts):
    parts.write(
        "docs/a.md", "<!-- kbcheck: [B] = 2 * [A] -->\n\n| A | B |\n|---|---|\n| 4 | 8 |\n| 4 | 9-99 |\n"
    )
    assert [claim["verdict"] for claim in parts.claims("docs/a.md")] == ["holds", "unchecked"]
