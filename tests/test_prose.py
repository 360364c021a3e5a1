import pytest

from tests.evaluation import measure
from tests.support import verdicts

# In each sentence, {right|wrong} is the stated result.
CLAIMS = [
    "14Gbps x 320-bit = {560|650} GB/s",
    "5.2Gbps x 5120-bit = {3350|3500} GB/s",
    "1215 MHz x 2 (DDR) x 5120 bit / 8 = {1555|1755} GB/s",
    "8 x 400 Gb/s = {400|3200} GB/s",
    "Latency rises {3|4}x, from 310 to 930 µs.",
    "6144/48 = {128|182}",
    "2 x 4 = {8|10}",
    "8 x 2 GB = {16|17} GB",
    "World size is {128|96} (TP=8 x PP=4 x DP=4).",
    "Bandwidth is {936|736} GB/s (19.5 Gbps on a 384-bit bus).",
    "2 x (8-1) / 8 = {1.75|2.75}",
    "Do NOT apply it here: it would give 61 x 128 x 128 x 2 x 2 = {3,997,696|4,000,256} B/token.",
    "24*4*64*4 = 24,576 B = {24|42} KiB",
    "40 blocks x 2 (K, V) x width 80 x 2 bytes = {12,800|18,200}",
    "61 x (512 + 64) x 2 = 61 x 576 x 2 = {70,272|72,272} B",
    "{300|400} GB/s (6 x 400 Gbps ports)",
    "900 W at 4,500 tok/s gives {0.2|0.5} J/token",
    "A 70B model's weights in BF16 need {140|210} GB.",
    "12 TB/s over 5 dies, {2.4|3.4} TB/s each",
    "2.4 Tbps ({300|240} GB/s)",
    "60 vs 69 tok/s (+{15|25}%)",
    "25 x 8 = 200 per port, x12 = {2,400|4,200}",
    "{680|860} B: 640 of data plus 40 of scales",
    "64 GB/s per direction ({128|153.6} GB/s bidirectional)",
    "The 896 GB/s aggregate is {7|1.7}x the PCIe Gen5 x16 bandwidth (128 GB/s).",
    "It has {1.59|1.95}x the bandwidth (5.3 TB/s vs 3.35 TB/s).",
    "This 288GB of capacity is {50|33}% higher than the 192GB of the other.",
    "Its 224 KiB is {two-thirds|well under half} of the larger model's 320 KiB.",
    "Weights take 51 GB, leaving {13|23} GB of a 64 GB card.",
    "That gives (10*8192*c + 52*8192*1024)/c = 81,920 + {436,207,616|436,224}/c B/token.",
    "3 × 2³⁰ B ÷ 1\u202f024 ≈ {3|5}\u00a0MiB",
    "2 x 70 × 10⁹ = {1.4|2.4} × 10^11",
    "**7 x 128** = `{896|869}`",
    "9/10 = {0.9|0.7}-roughly",
    "Take 24 GB x 0.9 = 21.6 GB, less 16.1 GB of weights = {5.5|7.5} GB.",
    "8 x 700 W = 5,600 W a server, then multiply by 4 to get {22.4|28.4} kW.",
    "It is $18.80 per hour x 24 = $451.20 a day, x 30 = {$13,536|$10,536} a month.",
    "Width 5,120 divided by 40 heads gives a head size of {128|160}.",
    "Q8_0 is {8.5|9.5} bpw (34 bytes x 8 / 32 weights).",
    "A block is {144|164} bytes: 128 of nibbles, 12 of scales and 4 for the header.",
    "It has {52|62} blocks (24 Mamba, 24 MLP and 4 attention).",
    "It pairs 480 GB of DRAM with 96 GB of HBM for a combined {576|676} GB.",
    "Of the 24 ports, 21 go to scale-up, leaving {3|5} for the rest.",
    "The 256 experts are dealt out to 32 ranks, {8|12} per rank.",
    "Taking 85% of the 48 GB card gives the engine {40.8|30.6} GB.",
    "The new kernel does 187 tok/s where the old managed 71, a {2.6|3.6}x gain.",
    "It sustains 740 of the 989 TFLOPS ({75|65} per cent utilisation).",
    "The 5090's 1,792 GB/s is {1.78|1.24}x the 4090's 1,008 GB/s.",
    "It is 487 ms without chunking but 63 ms with it, so the tail improves {7.7|4.6}x.",
    "Capacity goes from 212,480 to 421,120 tokens, {1.98|2.71}x.",
    "The blend is {$1.05|$1.68} per million tokens (0.75 x $0.60 + 0.25 x $2.40).",
    "2 x 20 + (-1) x 10 = {30|50}",
    "-3 - 4 = {-7|-1}",
    "It gains {~20|~45}% (3000 -> 2300 us).",
    "4 stacks x 1024-bit at 3.2 Gbps = {1,638|1,938} GB/s",
    "The old note was wrong; the links give 7 x 128 = {896|869} GB/s.",
    "So 64 x 8 x 512 = {262,144|226,144} B, as use_sliding_window is false.",
    "736 GB/s over a 256-bit bus implies {23|33} Gbps per pin.",
    "Decode reaches {71|61}% of the bus (612 / 864 GB/s).",
    "Accuracy fell from 88% to 31% (a {57|67} percentage point drop).",
    "A 20-frame clip x 196 tokens per frame (after 2x2 pooling) = {3,920|4,920} tokens.",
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
    "Counting both K and V, 32 x 8 x 128 x 2 bytes = 131,072 bytes.",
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
    "Eight 700 W GPUs make for a 10.2 kW system.",
]


def variants(template):
    before, _, rest = template.partition("{")
    choices, _, after = rest.partition("}")
    return [before + choice + after for choice in choices.split("|")]


@pytest.mark.parametrize("template", CLAIMS)
def test_right_holds_and_wrong_fails_once(template):
    right, wrong = variants(template)
    assert set(verdicts(right)) == {"holds"}
    assert verdicts(wrong).count("fails") == 1


@pytest.mark.parametrize("text", SILENT)
def test_no_false_alarm(text):
    assert "fails" not in verdicts(text)


def test_a_fitting_pair_elsewhere_confirms_nothing():
    assert verdicts("With 80 GB and 160 GB cards, decode gains 2x (130 vs 100 tok/s).") == ["fails"]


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
        ("If it helps, use the 96 GB of HBM3 on the MI300X.", ["fails"]),
        ("The MI300X has 192 GB of HBM3 and a 550 W TDP.", ["holds", "fails"]),
        ("The MI300X is large. The 192GB of HBM3 is its point.", ["holds"]),
        ("The MI300X is large. The 80GB of HBM3 is small.", ["unchecked"]),
        ("The MI300X has 192 GiB of HBM3.", ["holds"]),
        ("The MI300X has 8192-bit HBM3.", []),
        ("The MI300X has 24 GB HBM3 stacks.", ["unchecked"]),
        ("Per die, the MI300X has 24 GB of HBM3.", ["unchecked"]),
        ("The card that replaces the MI300X has a 1,000W TDP.", ["unchecked"]),
        ("The MI300X has a 500 W TDP (750 W peak).", ["unchecked"]),
        ("The MI300X platform has 1,536 GB of HBM3.", ["unchecked"]),
        ("Two MI300X have 384 GB of HBM3.", ["unchecked"]),
        ("8x MI300X has 1,536 GB of HBM3.", ["unchecked"]),
        ("The MI300X has 192 GB of HBM3 instead of 128 GB.", ["holds", "unchecked"]),
    ],
)
def test_figures_about_records(kb, text, expected):
    kb.write("docs/a.md", text)
    claims = kb.claims("docs/a.md")
    assert [claim["verdict"] for claim in claims] == expected
    assert all(claim["inputs"][0]["path"].endswith("mi300x.json") for claim in claims)


@pytest.mark.parametrize("name", [name for name in measure.SETS if name != "traps"])
def test_the_labelled_sentences_meet_the_targets(name):
    total = measure.score(measure.load(name))
    assert total["false alarms"] <= 0.01 * total["right or claim-free"]
    assert total["spoiled and caught"] >= 0.75 * total["right"]


def test_sentences_written_to_trip_the_reader_seldom_do():
    total = measure.score(measure.load("traps"))
    assert total["false alarms"] <= 0.13 * total["right or claim-free"]


def test_a_named_folder_of_documents(kb):
    kb.write("notes/deep/a.md", "So 2 x 4 = 10.")
    assert (kb.rules(), kb.only("notes")["path"]) == ([], "notes/deep/a.md")
