import pytest

MI300X = "amd-instinct-mi300x"

BASELINE = "kbcheck-baseline.json"

OLD, NEW = "amd-instinct-mi300x", "amd-mi300x-oam"


@pytest.fixture
def cited(kb):
    kb.flop_yaml(
        f"affected_by_hardware: ['{OLD}']  # {OLD}\nclaims:\n- {{expr: '[[{OLD}]].vram_gb', equals: 1 GB}}\n"
        f"notes: >\n  See [[accelerators/{OLD}|the {OLD}]].\n"
    )
    kb.write("docs/a.md", f"\ufeff[[{OLD}]] [[data/accelerators/{OLD}.json#top]]\r\n`[[{OLD}]]`\r\n")
    kb.edit(f"data/accelerators/{OLD}.json", '"sources": []', '"sources": ["missing"]')
    (kb.root / f"data/accelerators/{OLD}.json").chmod(0o640)
    kb.run("baseline")
    return kb


def test_everything_follows_and_renaming_back_restores_every_byte(cited):
    mode = (cited.root / f"data/accelerators/{OLD}.json").stat().st_mode
    before, result = cited.snapshot(), cited.run("rename", OLD, NEW)
    assert cited.load(f"data/accelerators/{NEW}.json")["id"] == NEW
    assert (cited.root / f"data/accelerators/{NEW}.json").stat().st_mode == mode
    assert f"['{NEW}']  # {OLD}" in cited.read("data/flops/decode.yaml")
    assert f"[[accelerators/{NEW}|the {OLD}]]" in cited.read("data/flops/decode.yaml")
    assert (
        cited.read("docs/a.md") == f"\ufeff[[{NEW}]] [[data/accelerators/{NEW}.json#top]]\r\n`[[{OLD}]]`\r\n"
    )
    assert "docs/a.md:2:4" in result.out
    report = cited.report()
    assert (report["findings"], report["baseline"]["stale"]) == ([], [])
    cited.run("rename", NEW, OLD)
    assert cited.snapshot() == before


def test_the_patch_is_the_same_change(cited):
    cited.git("init", "-q")
    before, patch = cited.snapshot(), cited.run("rename", OLD, NEW, "--diff").out
    assert cited.snapshot() == before
    assert cited.spawn("apply", command=["git"], input=patch.encode()).status == 0
    cited.run("rename", NEW, OLD)
    assert cited.snapshot() == before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (OLD, "fabric", "taken"),
        (OLD, "amd-instinct-mi300a", "--merge"),
        (OLD, "../out", "not a valid id"),
        (OLD, "Big_Name", "pattern"),
        ("mi300x", NEW, OLD),
    ],
)
def test_refusals_change_nothing(cited, old, new, cause):
    before, result = cited.snapshot(), cited.run("rename", old, new)
    assert (result.status, cited.snapshot()) == (2, before)
    assert cause in result.err


def test_an_unreadable_referrer_stops_it(cited):
    cited.write("data/flops/broken.json", f'{{"affected_by_hardware": ["{OLD}"],}}')
    assert "broken.json cannot be read" in cited.run("rename", OLD, NEW).err


def test_merge(kb):
    kb.accelerator("mi300x-copy", vram_gb=191)
    kb.flop("decode", affected_by_hardware=["mi300x-copy", OLD], notes="See [[mi300x-copy]].")
    result = kb.run("rename", "mi300x-copy", OLD, "--merge")
    assert "vram_gb: 191" in result.out
    assert kb.load("data/flops/decode.json")["affected_by_hardware"] == [OLD]
    assert not (kb.root / "data/accelerators/mi300x-copy.json").exists()
    assert kb.findings() == []


@pytest.mark.parametrize(
    ("new", "cause"), [("a", "a document"), ("gfx942", "a codename"), ("123", "not be read as a link")]
)
def test_an_id_that_could_not_be_renamed_back_is_refused(cited, new, cause):
    assert cause in cited.run("rename", OLD, new).err


def test_a_repeat_in_a_list_stays(kb):
    kb.flop("decode", affected_by_hardware=[OLD, OLD])
    kb.run("rename", OLD, NEW)
    assert kb.load("data/flops/decode.json")["affected_by_hardware"] == [NEW, NEW]


def test_relative_links_and_configured_checks_follow(kb):
    kb.write("docs/a/b.md", "[[../../data/interconnect/fabric.json]] [[./b]]")
    check = '[types.accelerator.derived.x]\nfield = "tdp_w"\nat-least = "[[fabric]].link_count * 1 W"\n'
    kb.write("kbcheck.toml", check)
    before = kb.snapshot()
    kb.run("rename", "fabric", "mesh")
    assert kb.read("docs/a/b.md") == "[[../../data/interconnect/mesh.json]] [[./b]]"
    assert (kb.read("kbcheck.toml"), kb.rules()) == (check.replace("fabric", "mesh"), [])
    kb.run("rename", "mesh", "fabric")
    assert kb.snapshot() == before
    (kb.root / "data/interconnect/fabric.json").unlink()
    result = kb.run("check")
    assert ("ref-link" in result.out, "cannot run: no record has the id `fabric`" in result.err) == (
        True,
        True,
    )


def test_references_that_the_new_id_takes_over(kb):
    kb.flop("decode", affected_by_hardware=["mi300x", "part-x"])
    refused = kb.run("rename", "amd-instinct-mi300a", "mi300x")
    assert (refused.status, "would come to mean" in refused.err) == (2, True)
    assert "affected_by_hardware[1]" in kb.run("rename", "amd-instinct-mi300a", "part-x").out


@pytest.mark.parametrize("arguments", [["amd-instinct-mi300a", "--merge"], ["amd-z9"]])
def test_rename_strands_no_name(kb, arguments):
    kb.accelerator("amd-a1", name="Big Chip")
    kb.flop("a", affected_by_hardware=["a1"])
    kb.run("baseline")
    kb.run("rename", "amd-a1", *arguments)
    assert (kb.load("data/flops/a.json")["affected_by_hardware"], kb.load(BASELINE)["entries"]) == (
        arguments[:1],
        [],
    )


def test_inheriting_fills_joins_and_shows_conflicts(kb):
    kb.flop_yaml(f"affected_by_hardware:\n  - {MI300X}  # ours\nnotes:\n")
    kb.flop(
        "copy",
        affected_by_hardware=["amd-instinct-mi300a", MI300X],
        notes="See [[copy]]: it's odd.",
        arithmetic_intensity=0.50,
        bound_by="compute",
    )
    answer = kb.run("rename", "copy", "decode", "--merge", "--inherit", "--format", "json").json
    assert {"field": "bound_by", "kept": '"memory"', "dropped": '"compute"'} in answer["conflicts"]
    assert kb.read("data/flops/decode.yaml").endswith(
        f'  - {MI300X}  # ours\n  - amd-instinct-mi300a\nnotes: "See [[decode]]: it\'s odd."\narithmetic_intensity: 0.5\n'
    )
    assert kb.findings() == []


def test_a_sequence_is_not_joined(empty):
    empty.model("a", attention_layer_indices=[1, 3], aliases=[])
    empty.model("b", attention_layer_indices=[2], aliases=["bee"], num_layers=4)
    assert "attention_layer_indices: kept [1, 3]" in empty.run("rename", "b", "a", "--merge", "--inherit").out
    assert {"attention_layer_indices": [1, 3], "aliases": ["bee"], "num_layers": 4}.items() <= empty.load(
        "data/models/a.json"
    ).items()
