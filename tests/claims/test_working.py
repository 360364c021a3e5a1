"""Working files: their format, their three rules, and `kbcheck work`."""

import pytest

from tests.support import variants
from validator import api

COST = "data/flops/decode-cost.json"
NOTES = (
    "Decoding reads 140 GB of weights a token. At 60% of an MI300X's 5.3 TB/s, that takes ~44 ms, or 22.7 tok/s. "
    "A device rents for $2.40 per GPU-hour, so a million tokens cost $29.40."
)
WORKING = """\
"reads {weights} of weights"
"At {share} of an MI300X's {peak}, that takes {step}, or {rate}"
"rents for {price $/h} per GPU-hour, so a million tokens cost {cost}"

weights = [[llama-3-3-70b]].params_b * 2 B
peak = [[amd-instinct-mi300x]].memory_bandwidth_gbps
share assumed
price from [[cloud-price-list]]
step = weights / (share * peak)
rate = 1 / step
cost = price * 1e6 / rate
"""
PART, SOURCE = "data/accelerators/amd-instinct-mi300x.json", "data/sources/cloud-price-list.json"


def with_cost(kb):
    kb.write("kbcheck.toml", "packaged-schemas = false\n")
    kb.accelerator("amd-instinct-mi300x", vram_gb=192, memory_bandwidth_gbps=5300, memory_bus_bit=8192)
    kb.model("llama-3-3-70b", params_b=70)
    kb.record("sources", "source", "cloud-price-list")
    kb.flop("decode-cost", notes=NOTES)
    kb.write(COST + ".work", WORKING)
    return kb


@pytest.fixture
def cost(empty):
    return with_cost(empty)


def worked(kb, text, working):
    kb.write("docs/a.md", text)
    kb.write("docs/a.md.work", working)
    return [(finding["rule"], finding["value"]) for finding in kb.findings()]


def test_a_small_share_is_not_rounded_away(cost):
    cost.write("docs/a.md", " ".join(f"It has {size} GB." for size in range(100, 500)))
    assert "1% computed, <1% cited, <1% assumed" in cost.run("check", "--statistics").out


def test_the_example_holds_and_accounts_for_every_figure(cost):
    assert cost.findings("--select", "claim,working-broken,working-missing") == []
    states = [(figure.name, figure.state) for figure in api.figures(cost.root, ["decode-cost"])]
    assert states[:3] == [("weights", "computed"), ("share", "assumed"), ("peak", "computed")]
    assert (
        "7 figures: 71% computed, 14% cited, 14% assumed, 0% unaccounted."
        in cost.run("check", "--statistics").out
    )


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        *(("140 GB", each) for each in ("280 GB", "1400 GB", "140 MB", "140 Gb")),
        *(("5.3 TB/s", each) for each in ("10.6 TB/s", "5.3 GB/s", "5.3 Tb/s")),
        *(("~44 ms", each) for each in ("~88 ms", "~44 us", "~44 GB")),
        ("22.7 tok/s", "227 tok/s"),
        ("$29.40", "$2.94"),
    ],
)
def test_one_slip_gives_one_finding_on_that_figure(cost, right, wrong):
    cost.edit(COST, right, wrong)
    finding = cost.only()
    assert (finding["rule"], cost.underlined(finding)) == ("claim-working", wrong)


def test_a_finding_shows_the_value_and_each_input(cost):
    cost.edit(COST, "$29.40", "$2.94")
    finding = cost.only()
    assert (finding["message"], finding["label"]) == (
        "`cost` comes to $29.37, not $2.94",
        "a tenth of the computed value",
    )
    assert [item["message"] for item in finding["related"]] == [
        "cost = price * 1e6 / rate",
        "price is $2.40 per GPU-hour, from cloud-price-list",
        "rate is 22.7 tok/s",
    ]
    assert cost.only(COST) == cost.only(COST + ".work") == finding


@pytest.mark.parametrize(
    ("text", "working"),
    [
        ("It routes to the top-8 of 256, or {3.1|1.3}%.", '"top-{k} of {n}, or {s}"\ns = k / n'),
        ("With 8xH100 of 80 GB there is {640|460} GB.", '"{n}xH100 of {one} there is {all}"\nall = n * one'),
        ("Eight cards of 24 GB give about {190|290} GB.", '"{n} cards of {one} give {all}"\nall = n * one'),
        ("With 16 of 2, it is {1/8|1/6} of that.", '"With {a} of {b}, it is {r} of"\nr = b / a'),
        ("From 8 to 4 we {halve|quarter} it.", '"From {a} to {b} we {r} it"\nr = b / a'),
        ("It is 295.4, and 32·295 = {9,440|9,540}.", '"is {r}, and {n}·{r} = {all}"\nall = n * r'),
        ("A ratio of 40 to 10 is {4|3}x.", '"of {a} to {b} is {r}"\nr = a / b'),
        ("It takes 4 to 5 ms, or {200|100}-250 tok/s.", '"takes {t}, or {r}"\nr = 1 / t'),
        ("From 9 ms we expect {4 to 5|6 to 7} ms.", '"From {t} we expect {r}"\nr = t / 2'),
        ("A 128K context of 320 KiB takes {40|42} GiB.", '"A {n} context of {k} takes {all}"\nall = n * k'),
        ("So 131,072 of 320 KiB is {40|46} GB.", '"So {n} of {k} is {all}"\nall = n * k'),
        ("So 131,072 of 320 KiB is ~{40|36.2} GB.", '"So {n} of {k} is {all}"\nall = n * k'),
        (
            "Each pin moves {5.2|4.2} Gbps.",
            '"moves {p}"\np = [[amd-instinct-mi300x]].memory_bandwidth_gbps / [[amd-instinct-mi300x]].memory_bus_bit',
        ),
        ("A 7B model needs {14|41} GFLOP a token.", '"A {p} model needs {f}"\nf = 2 * p'),
        ("| A | $16/8 = $2 | {$48|$84} |", '"| A | {p} | {d} |"\nd = p * 24'),
        ("It is **two\n> lines** of 3 GB, {6|9} GB.", '"is {n} lines of {a}, {b}"\nb = n * a'),
        (
            "It has 3.35 TB/s. All {3,350|3,530} GB/s are used. Then 3.35 TB/s.",
            '"has {b}"\n"All {b} are"\n"Then {b}"',
        ),
        ("It costs {$29.40|$92.40} there.", '"costs {c} there"\nc = [[decode-cost]].cost'),
        (
            "From 80 GB, 10 GB a step gives {16|61} steps.",
            '"From {a}, {b} a step gives {n}"\nhalf = b / 2\nn = a / half',
        ),
    ],
)
def test_what_a_hole_and_an_equation_may_be(cost, text, working):
    right, wrong = variants(text)
    assert worked(cost, right, working) == []
    assert "holds" in [
        claim["verdict"] for claim in cost.claims("docs/a.md") if claim["rule"] == "claim-working"
    ]
    assert [rule for rule, _ in worked(cost, wrong, working)] == ["claim-working"]


@pytest.mark.parametrize(
    ("working", "advice"),
    [
        ('"It needs {a} of the memory"', 'write "It needs {a} of memory'),
        ('"It needs {a} in 2"', "would take `80 GB of memory`"),
        ('"{a}"', "quote more"),
        ('"It needs 80 GB"', "in place of a figure"),
        ('"needs {a furlongs}"', "{name UNIT}"),
        ('nots "needs {a}"', "leave the field out"),
        ('"needs {a}"\na = 80 GB', "`a assumed`"),
        ('"needs {a}"\n"in {b}"\na = b * 40', "a factor in B/s is missing"),
        ('"needs {a}"\n"in {b}"\na = 80 GB + 0 * b * 1 GB/s', "`a assumed`"),
        ('"needs {a}"\n"It needs {c} of"\na = c', "`a assumed`"),
        ('"needs {a}"\n"in {b}"\na = b\nb = a', "make one of them an input"),
        ('"needs {a}"\na = bb * 2', "kbcheck calc --record"),
        ('"needs {a}"\na = {b} * 2', "without its braces"),
        ('"needs {a}"\na from the datasheet', "`name = printed([[id]]"),
        ("a assumed", "quote it"),
        ("this is a remark", "name = EXPRESSION"),
    ],
)
def test_each_error_says_what_to_write(cost, working, advice):
    worked(cost, "It needs 80 GB of memory in 2 s.", working)
    assert advice in cost.only()["help"]


def test_a_field_may_be_the_figure_and_gets_its_unit_from_its_record(cost):
    cost.record("benchmarks", "benchmark", "run", value=1000, unit="output tokens/s (aggregate)")
    cost.record("supply", "supply", "rent", price_usd=3.6, price_basis="per H100 GPU-hour", node_usd=28.8)
    cost.write("data/supply/rent.json.work", "node_usd = 8 * price_usd * 1 h / (1 USD)\n")
    assert worked(cost, "It is $1.00 a million.", '"is {c} a"\nc = [[rent]].price_usd / [[run]].value') == []
    cost.edit("data/supply/rent.json", "28.8", "82.8")
    assert (cost.only()["field"], cost.only()["candidates"]) == ("node_usd", ["28.8"])
    assert cost.run("calc", "--record", "decode-cost", "step * 2 in ms").out == "88 ms\n"


def test_a_field_in_a_list_may_be_the_figure(cost):
    cost.accelerator("amd-k1", flops=[{"tflops": 100}, {"tflops": 300}])
    cost.write("data/accelerators/amd-k1.json.work", "flops[1].tflops = 2 * flops[0].tflops\n")
    assert cost.only()["field"] == "flops[1].tflops"


def test_a_saved_source_must_print_the_figure(cost):
    cost.write(SOURCE + ".txt", "On demand, a device is $2.40/hr.")
    assert cost.findings() == []
    cost.write(SOURCE + ".txt", "On demand, a device is $4.20/hr.")
    assert cost.underlined(cost.only()) == "$2.40 per GPU-hour"


def test_an_equation_takes_its_figure_over_but_an_operand_silences_nothing(cost):
    text, quotation = "So 7 x 128 GB/s = 869 GB/s.", '"So {n} x {a} = {b}"\n'
    assert worked(cost, text, quotation + "b = n * a") == [("claim-working", "869 GB/s")]
    assert [rule for rule, _ in worked(cost, text, quotation + "n, a, b assumed")] == ["claim-equation"]


def test_a_slip_in_a_basis_is_not_also_laid_on_the_field(cost):
    cost.accelerator(
        "amd-k1",
        memory_bus_bit=4096,
        memory_bandwidth_gbps=2048,
        memory_bandwidth_basis="It is 8 Gb/s a pin.",
    )
    assert cost.rules() == ["claim-derived"]
    cost.write(
        "data/accelerators/amd-k1.json.work", '"is {pin} a"\npin = memory_bandwidth_gbps / memory_bus_bit'
    )
    assert cost.rules() == ["claim-working"]


def test_failures_that_share_an_input_say_so(cost):
    worked(cost, "At 90 W: 160 W, and 240 W.", '"At {a}: {b}, and {c}"\nb = 2 * a\nc = 3 * a')
    assert ["share the input `a`" in finding["help"] for finding in cost.findings()] == [True, True]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace('\n"', "\n“").replace('"\n', "”\n").encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it(cost, save):
    cost.edit(COST, "$29.40", "$2.94")
    clean = cost.only()
    cost.write(COST + ".work", save(WORKING))
    assert cost.only() == clean


def test_a_reference_dangles_and_cites_and_an_orphan_is_reported(cost):
    incoming = cost.run("refs", "cloud-price-list", "--format", "json").json["incoming"]
    assert [row["source"] for row in incoming] == ["flops/decode-cost"]
    (cost.root / SOURCE).unlink()
    assert (cost.only()["rule"], cost.only()["path"]) == ("ref-dangling", COST + ".work")
    (cost.root / COST).unlink()
    assert "working-broken" in cost.rules()


def test_a_draft_of_either_file(cost):
    for path, text in (
        (COST, cost.read(COST).replace("22.7", "72.2")),
        (COST + ".work", WORKING.replace("1 / step", "2 / step")),
    ):
        assert "claim-working" in [
            finding.rule for finding in api.check_draft(cost.root, path, text).findings
        ]


def test_a_long_chain_and_many_lines(cost):
    text = "".join(f"Run {n} takes {n + 1} ms.\n\n" for n in range(3000))
    working = "".join(f'"Run {n} takes {{t{n}}}."\nt{n + 1} = t{n} + 1 ms\n' for n in range(3000))
    assert worked(cost, text, working) == []


MISSING = "On 2026-03-01, v2.1 ran 8x H100 with `--mem 90%` and util=85% in 4-bit. The MI300X has 192 GB. "


def test_only_its_own_name_asks_for_missing_working(cost):
    cost.write("docs/a.md", MISSING + "It took 7 x 128 = 896 ms, and 12% more cold.")
    cost.write("kbcheck.toml", 'packaged-schemas = false\n[severity]\nworking = "error"\n')
    assert cost.findings() == cost.findings("--select", "working") == []
    assert cost.only("--select", "working-missing")["value"] == "12%"


def test_since_asks_for_the_working_of_new_figures_alone(cost):
    cost.write("docs/a.md", "It took 31 ms.\n")
    cost.git("init", "-q")
    cost.commit()
    cost.write("docs/a.md", "It took 31 ms. It drew 420 W.\n")
    cost.write("kbcheck.toml", 'packaged-schemas = false\n[severity]\nworking-missing = "error"\n')
    assert cost.only("--since", "HEAD")["value"] == "420 W"
    assert [
        row["text"] for row in cost.run("work", "--since", "HEAD", "--format", "json").json["quoted"]
    ] == ["420 W"]


def test_work_quotes_clauses_offers_equations_and_asserts_nothing(cost):
    table = "\n\n| Part | Time (ms) |\n|---|---|\n| a | 41.5 |\n| b | 41.5 |\n"
    cost.write("docs/a.md", "It reads 137 GB of weights at 2.35 TB/s, so the latency is 58.3 ms." + table)
    assert cost.run("work", "docs/a.md").status == 0
    assert (written := cost.read("docs/a.md.work")).splitlines() == [
        '"It reads {weights} of weights at {bandwidth}"',
        '"so the latency is {latency}"',
        "# latency = weights / bandwidth",
        '"a | {time_a ms}"',
        '"b | {time_b ms}"',
    ]
    assert (cost.findings(), len(cost.findings("--select", "working-missing"))) == ([], 5)
    assert (
        len(cost.run("work", "docs/a.md", "--format", "json").json["waiting"]),
        cost.read("docs/a.md.work"),
    ) == (5, written)
