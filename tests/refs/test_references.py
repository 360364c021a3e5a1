import pytest

MI300X = "amd-instinct-mi300x"
A100S = ["nvidia-a100-40gb-sxm4", "nvidia-a100-80gb-sxm4"]


@pytest.fixture
def parts(kb):
    for record_id, architecture in {
        "amd-instinct-mi250": None,
        "amd-instinct-mi250x": None,
        "nvidia-h100-sxm": "hopper",
        "nvidia-b200": None,
        "nvidia-rtx-4090": "ada (AD102)",
        "amd-radeon-vii": "vega 10 (GCN 5, gfx900)",
        "apple-m4-max": "m-series (M4 Max)",
        "amd-ryzen-395": "rdna3.5 (Strix Halo iGPU, gfx1151)",
        "intel-gaudi3": "gaudi3",
    }.items():
        kb.accelerator(
            record_id, architecture=architecture, aliases=["Big Red"] * (record_id == "amd-radeon-vii")
        )
    return kb


@pytest.mark.parametrize(
    ("value", "rule", "candidates"),
    [
        *[
            (name, "ref-bare-name", [MI300X])
            for name in ("mi300x", "MI300X", "AMD Instinct MI300X", f"accelerators/{MI300X}")
        ],
        *[
            (name, "ref-bare-name", [MI300X])
            for name in (f"{MI300X} ", "amd\u2011instinct\u2013mi300x", "amd-mi300x")
        ],
        ("mi250", "ref-bare-name", ["amd-instinct-mi250"]),
        ("big red", "ref-bare-name", ["amd-radeon-vii"]),
        ("m4-max", "ref-bare-name", ["apple-m4-max"]),
        ("a100", "ref-ambiguous", A100S),
        ("nvidia-a100-sxm", "ref-ambiguous", A100S),
        ("CDNA 3", "ref-codename", ["amd-instinct-mi300a", MI300X]),
        ("hopper", "ref-codename", ["nvidia-h100-sxm"]),
        ("ad102", "ref-codename", ["nvidia-rtx-4090"]),
        ("gcn5", "ref-codename", ["amd-radeon-vii"]),
        ("strix-halo", "ref-codename", ["amd-ryzen-395"]),
        ("gfx1201", "ref-codename", []),
        ("sm_90a", "ref-codename", []),
        ("fabric", "ref-wrong-type", []),
        ("", "ref-dangling", []),
    ],
)
def test_resolution(parts, value, rule, candidates):
    parts.flop("decode", affected_by_hardware=[value])
    finding = parts.only()
    assert (finding["rule"], finding["candidates"]) == (rule, candidates)


@pytest.mark.parametrize(
    ("value", "best"),
    [
        *[
            ("h100", "nvidia-h100-sxm"),
            ("nvidia-b200-sxm", "nvidia-b200"),
            ("sxm", "nvidia-h100-sxm"),
            ("80gb", A100S[1]),
        ],
        *[("mi300", "amd-instinct-mi300a"), ("amd-instint-mi300x", MI300X), ("nvidia-mi300x", MI300X)],
    ],
)
def test_a_name_that_forces_nothing_is_only_suggested(parts, value, best):
    parts.flop("decode", affected_by_hardware=[value])
    finding = parts.only()
    assert (finding["rule"], finding["candidates"][0], finding["fixable"]) == ("ref-dangling", best, False)


def test_a_name_with_narrower_siblings_or_two_meanings_is_not_forced(parts):
    parts.accelerator("nvidia-b200-nvl")
    parts.flop("decode", affected_by_hardware=["b200", "gaudi3"])
    assert [(f["rule"], f["fixable"]) for f in parts.findings()] == [
        ("ref-ambiguous", False),
        ("ref-codename", False),
    ]


@pytest.mark.parametrize(
    ("folder", "fields"),
    [
        *[("accelerators", {"interconnect": ["x"]}), ("accelerators", {"flops": [{"source_id": "x"}]})],
        *[
            ("flops", {"hardware_parameters": [{"values_for": ["x"]}]}),
            ("models", {"benchmarks": [{"source": "x"}]}),
        ],
        *[(folder, {"engine_id": "x"}) for folder in ("benchmarks", "kv-efficiency", "metric-exposures")],
        *[(folder, {"accelerator_ids": ["x"]}) for folder in ("benchmarks", "kv-efficiency", "supply")],
        *[(folder, {"interconnect_ids": ["x"]}) for folder in ("benchmarks", "kv-efficiency")],
        *[
            ("benchmarks", {"format_id": "x"}),
            ("papers", {"hardware_relevance": ["x"]}),
            ("compilers", {"sources": ["x"]}),
        ],
        *[("quantization", {"native_support": ["x"]}), ("quantization", {"emulated_support": ["x"]})],
        *[("services", {"models_served": ["x"]}), ("gotchas", {"affects": ["x", "fabric"]})],
    ],
)
def test_every_reference_field(kb, folder, fields):
    kb.write(f"data/{folder}/r.json", {"id": "r", "model": "free text", "concepts": ["free"], **fields})
    finding = kb.only("--select", "ref")
    assert (finding["rule"], kb.underlined(finding)) == ("ref-dangling", '"x"')


def test_null_is_no_reference_but_a_mapping_is_not_passed(kb):
    kb.write("data/benchmarks/b.json", {"id": "b", "format_id": None, "engine_id": {"id": "vllm"}})
    assert kb.only()["field"] == "engine_id"


def test_wikilinks(kb):
    kb.write(
        "docs/guide.md",
        "[[fabric]] [[interconnect/fabric|the link]] [[data/interconnect/fabric.json]] [[guide#top]]\n"
        "`[[code]]` and [[1, 2], [3, 4]] and [[1, 2]]\n\n```\n[[fenced]]\n```\né [[gone|label]]\n",
    )
    kb.flop("decode", notes='A "quote"\nand [[accelerators/fabric]].')
    assert [(f["rule"], kb.underlined(f)) for f in kb.findings()] == [
        ("ref-link", "accelerators/fabric"),
        ("ref-link", "gone"),
    ]


def test_near_misses_among_many_records(kb):
    for number in range(400):
        kb.accelerator(f"acme-widget-{number}-rev{number % 7}")
    kb.flop("decode", affected_by_hardware=["acme-widgt-217-rev0", "xcme-widget-31-rev3"])
    assert [finding["candidates"][0] for finding in kb.findings()] == [
        "acme-widget-217-rev0",
        "acme-widget-31-rev3",
    ]


def test_a_display_name_does_not_pick_a_variant_or_another_type(kb):
    kb.accelerator("nvidia-h100-sxm", name="NVIDIA H100")
    kb.accelerator("nvidia-h100-pcie")
    kb.accelerator("nvidia-gh200", architecture="Grace + Hopper (H100)")
    kb.link("product-page", name="MI300X")
    kb.write("data/gotchas/g.json", {"affects": ["nvidia-h100", "h100", "mi300x"]})
    assert kb.rules() == ["ref-ambiguous"] * 3


def test_a_record_named_after_a_part_is_no_variant_of_it(kb):
    kb.flop("mi300x-topology", claims=[{"expr": "[[mi300x]].vram_gb", "equals": "192 GB"}])
    assert kb.only()["candidates"] == [MI300X]


def test_a_name_may_drop_its_brand_but_not_move_a_decimal_point(kb):
    kb.link("nvlink-4", name="NVIDIA NVLink 4.0")
    kb.link("mesh-2-8", name="Mesh 2.8")
    kb.accelerator("nvidia-h100-sxm", name="NVIDIA H100", interconnect=["NVLink 4.0", "Mesh 2 8", "mesh 2.8"])
    kb.flop("decode", affected_by_hardware=["h100"])
    assert kb.rules() == ["ref-bare-name", "ref-dangling", "ref-bare-name", "ref-dangling"]


def test_another_model_number_is_no_near_miss(kb):
    kb.source("amd-mi300x-product-page")
    kb.flop("a", sources=["amd-mi300a-product-page", "amd-mi300x-prodct-page"])
    assert [finding["candidates"] for finding in kb.findings()] == [[], ["amd-mi300x-product-page"]]
