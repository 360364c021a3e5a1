import pytest

from tests.support import variants, verdicts

# In each sentence, {right|wrong} is the stated result.
CLAIMS = [
    "In all, 16,200,000 x 365 = {5.91|9.51}B tokens/year.",
    "14Gbps x 320-bit = {560|650} GB/s",
    "5.2Gbps x 5120-bit = {3350|3500} GB/s",
    "1215 MHz x 2 (DDR) x 5120 bit / 8 = {1555|1755} GB/s",
    "8 x 400 Gb/s = {400|3200} GB/s",
    "Latency rises {3|4}x, from 310 to 930 µs.",
    "6144/48 = {128|182}",
    "2 x 4 = {8|10}",
    "8 x 2 GB = {16|17} GB",
    "2 x (8-1) / 8 = {1.75|2.75}",
    "Do NOT apply it here: it would give 61 x 128 x 128 x 2 x 2 = {3,997,696|4,000,256} B/token.",
    "24*4*64*4 = 24,576 B = {24|42} KiB",
    "40 blocks x 2 (K, V) x width 80 x 2 bytes = {12,800|18,200}",
    "61 x (512 + 64) x 2 = 61 x 576 x 2 = {70,272|72,272} B",
    "{300|400} GB/s (6 x 400 Gbps ports)",
    "900 W at 4,500 tok/s gives {0.2|0.5} J/token",
    "12 TB/s over 5 dies, {2.4|3.4} TB/s each",
    "2.4 Tbps ({300|240} GB/s)",
    "60 vs 69 tok/s (+{15|25}%)",
    "25 x 8 = 200 per port, x12 = {2,400|4,200}",
    "64 GB/s per direction ({128|153.6} GB/s bidirectional)",
    "The 896 GB/s aggregate is {7|1.7}x the PCIe Gen5 x16 bandwidth (128 GB/s).",
    "It has {1.59|1.95}x the bandwidth (5.3 TB/s vs 3.35 TB/s).",
    "This 288GB of capacity is {50|33}% higher than the 192GB of the other.",
    "3 × 2³⁰ B ÷ 1\u202f024 ≈ {3|5}\u00a0MiB",
    "2 x 70 × 10⁹ = {1.4|2.4} × 10^11",
    "**7 x 128** = `{896|869}`",
    "9/10 = {0.9|0.7}-roughly",
    "It is $18.80 per hour x 24 = $451.20 a day, x 30 = {$13,536|$10,536} a month.",
    "The 5090's 1,792 GB/s is {1.78|1.24}x the 4090's 1,008 GB/s.",
    "53 Gb/s x 8 = 424 Gb/s a connector, and x10 connectors = {4,240|5,240} Gb/s",
    "Größe 7 × 128 = {896|869}",
    "2 x 20 + (-1) x 10 = {30|50}",
    "-3 - 4 = {-7|-1}",
    "It gains {~20|~45}% (3000 -> 2300 us).",
    "4 stacks x 1024-bit at 3.2 Gbps = {1,638|1,938} GB/s",
    "The old note was wrong; the links give 7 x 128 = {896|869} GB/s.",
    "So 64 x 8 x 512 = {262,144|226,144} B, as use_sliding_window is false.",
    "It is 61 x 576 x 2 = {70,272|72,272} B, versus 4 MB for the naive misreading.",
]
SILENT = [
    "4x L4 and 8x22B on x16, in a 2x2x4 torus.",
    "Run PP=2 / batch 16 with 2:4 sparsity on 0.21.3, since 2026-10-03.",
    "Bytes = layers x heads x 2 x 2 = 4,000,256.",
    "2 x 4090 = 48 GB, and 2 x 24 GB = 30 tok/s.",
    "1,5 x 2 = 3 in German notation.",
    "8 channels x DDR5-6400 = 409.6 GB/s",
    "989 / 3350 = 295",
    "128k x 320 KiB = 40 GB",
    "Table 3.1 / FP8 / H100 = 3 rows.",
    "The blog says 7 x 128 = 869, which is wrong.",
    "The blog says 7 x 128 = 869. That is a typo.",
    "It is 1.6x faster at 300 W vs 250 W.",
    "Throughput rose 2.7x when the batch limit went from 16 to 128.",
    "MXFP4 runs at 9.2 PFLOPS / 10.1 PFLOPS - 2x the FP8 rate.",
    "Decode fell from 12.1 tok/s to 4.2 tok/s, with the attention kernel growing 28.3x.",
    "The rack holds 72 GPUs at 1,200 W each and is provisioned for 132 kW overall.",
    "A 40 GB model on 1,008 GB/s gives 19 tok/s.",
    "2*c + 3 = 5*c + 1",
    "Four lanes give 4 x 25 Gb/s = 97 Gb/s after line encoding.",
    "Three files fit in 24 GB: 13.2 GB, 16.5 GB and 19.8 GB.",
    "Two 4090s take 3 s, and three 3090s take 5 s, a 1.7x gap.",
    "It needs ceil(170/80) = 3, as floor(82/4)*4 + 1 = 81.",
    "The weights need 405 / 80 = 6 GPUs.",
    "Each prompt holds 49 x 1024 x 3840 bf16 = 385 MB.",
    "It wins for sizes of 256 KB - 2 MB, and at 50 ms - 90 s.",
    "The limit covers the 10 s heartbeat (3 x 10 s).",
    "HBM2, 4096-bit at 1.2 GHz = 1,228.8 GB/s",
    "GDDR5 at 3615 MHz (7.2 Gbps effective) x 384-bit / 8 = 346 GB/s",
    "It has 80 layers (64 heads and 8 KV heads).",
    "Two shops quoted $3,100 and $3,450, roughly 1.6x MSRP.",
    "Communication is 28% of step time, where steps take 19 ms against 27 ms.",
    "PCIe 4.0 x16 = 32 GB/s",
    "TTFT grows 11x from 4k to 32k tokens of prompt.",
    "Train <1% of them (6MB vs 14GB).",
    "In GF(2), 1 + 1 = 0, and in binary 11 + 1 = 100.",
    "The cache has 384 KB in all (6 cores × 32 KB code + 32 KB data per core).",
    "MUL(32x32=64) and MAD((16x16=32)+32) take 8 cycles.",
    'The column "256×8" = 256 experts, 8 of them active.',
    "Set `0` = 8×8; `1` = 8×16.",
    "It reached 240,636 = 91% of 262K.",
    "PCIe 3.0 x16 ≈ 4.0 x8 in bandwidth.",
    "We ran A5000=230W cap / 3090=290W cap.",
    "B (768×16) + A (16×768) = 24,576 parameters",
    "Eight 700 W GPUs make for a 10.2 kW system.",
    "The port takes 160 hours (1 month), and the tests 24 hours (3 days).",
    "It costs $157.50/day = $4,725/month.",
    "It saves 30 minutes/week x 52 = 26 hours/year.",
    "The batch has 64 x 8K = 524K tokens.",
]


@pytest.mark.parametrize("template", CLAIMS)
def test_right_holds_and_wrong_fails_once(template):
    right, wrong = variants(template)
    assert set(verdicts(right)) == {"holds"}
    assert verdicts(wrong).count("fails") == 1


@pytest.mark.parametrize("text", SILENT)
def test_no_false_alarm(text):
    assert "fails" not in verdicts(text)


def test_a_fitting_pair_elsewhere_confirms_nothing():
    assert "holds" not in verdicts("With 80 GB and 160 GB cards, decode gains 2x (130 vs 100 tok/s).")


def test_a_claim_without_operands_is_counted_as_unchecked():
    assert verdicts("The refresh is 1.6x faster.") == ["unchecked"]


def test_the_finding_underlines_the_claim_through_escapes_and_folding(kb):
    kb.flop("escaped", notes='A "quoted" é\nline: 7 × 128 = 869 GB/s, sadly.')
    kb.flop_yaml("notes: >-\n  It's a long way to say that the links give 7 x\n  128 = 869 GB/s.\n")
    folded, escaped = kb.findings()
    assert (kb.underlined(folded), folded["value"]) == ("7 x\n  128 = 869 GB/s", "7 x 128 = 869 GB/s")
    assert kb.underlined(escaped) == "7 \\u00d7 128 = 869 GB/s"
    assert escaped["message"] == "7 × 128 is 896 GB/s, not 869 GB/s"


def test_documents_in_docs_and_named_ones_anywhere(kb):
    kb.write("docs/a.md", "- 2 x 4 = 8\n- 3 x 4 = 13\n\n```\n2 x 2 = 5\n```\n| 1 + 1 = 2 | 5 |\n")
    article = kb.write("../article.txt", "So 2 x 4 = 10.")
    assert kb.only()["line"] == 2
    assert kb.only(article)["path"] == "../article.txt"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The MI300X has a 750W TDP.", ["holds"]),
        ("The MI300X has a 1,000W TDP.", ["fails"]),
        ("AMD Instinct MI300X's 256 GB of HBM3 is ample.", ["fails"]),
        ("The TDP of the MI300X is 650 W.", ["fails"]),
        ("The MI300X's TDP is 650 W.", ["fails"]),
        ("The MI300X has 192 GB of HBM3 and a 550 W TDP.", ["holds", "fails"]),
        ("The MI300X has a 730 W TDP.", ["unchecked"]),
        ("The MI300X is large. The 80GB of HBM3 is small.", []),
        ("The MI300X has 192 GiB of HBM3.", ["holds"]),
        ("The MI300X has 192 GB of flash.", []),
        ("The MI300X has 8192-bit HBM3.", []),
        ("The MI300X has 24 GB HBM3 stacks.", []),
        ("The MI300X has 24 GB per die.", []),
        ("Per die, the MI300X has 24 GB of HBM3.", ["unchecked"]),
        ("The card that replaces the MI300X has a 1,000W TDP.", ["unchecked"]),
        ("The MI300X platform has 1,536 GB of HBM3.", ["unchecked"]),
        ("Two MI300X have 384 GB of HBM3.", ["unchecked"]),
        ("Compare MI300X (96 GB, 750 W).", ["unchecked", "holds"]),
        ("8x MI300X has 1,536 GB of HBM3.", ["unchecked"]),
        ("The MI300X (96 GB, 192 GB and 256 GB) comes in three sizes.", ["unchecked", "holds", "unchecked"]),
        ("The MI300X has 192 GB of HBM3, where the Z9 has 128 GB.", ["holds"]),
    ],
)
def test_figures_about_records(kb, text, expected):
    kb.write("docs/a.md", text)
    claims = kb.claims("docs/a.md")
    assert [claim["verdict"] for claim in claims] == expected
    assert all(claim["inputs"][0]["path"].endswith("mi300x.json") for claim in claims)


def test_a_named_folder_of_documents(kb):
    kb.write("notes/deep/a.md", "So 2 x 4 = 10.")
    assert (kb.rules(), kb.only("notes")["path"]) == ([], "notes/deep/a.md")


@pytest.mark.parametrize("hedge", ["up to", "up\nto", "up  to"])
def test_a_line_may_break_inside_a_hedge(kb, hedge):
    kb.write("docs/a.md", f"The MI300X has a TDP of {hedge} 900 W.\n\nSo 3 x 4 = {hedge} 20 GB.\n")
    assert kb.findings() == []
    assert verdicts(f"So 3 GB x 4 = {hedge} 20 GB.", in_record=False) == ["holds"]
