import os

import pytest

from tests.support import FLOP_YAML, KBCHECK, PROJECT, terminals

X = "amd-instinct-mi300x"
IDS, CODENAMES = "affected_by_hardware", "affected_by_architecture"
A40, A80 = "nvidia-a100-40gb-sxm4", "nvidia-a100-80gb-sxm4"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"{IDS}: ['mi300x']  # why\n", f"{IDS}: ['{X}']  # why\n"),
        (f"{IDS}:\n- {X}\u00a0\n", f"{IDS}:\n- {X}\n"),
        (f"{IDS}: [mi300x, {X}, MI300X]\n", f"{IDS}: [{X}]\n"),
        (f"{IDS}:\n- {X}\n- mi300x # kept\n", f"{IDS}:\n- {X}\n# kept\n"),
        (f"{IDS}: [ gfx942, {X} ]\n", f"{IDS}: [ {X} ]\n{CODENAMES}: [ gfx942 ]\n"),
        (f"{IDS}:\n  - gfx942  # all\n  - {X}", f"{IDS}:\n  - {X}\n{CODENAMES}:\n  - gfx942  # all"),
        (f"{IDS}:\n  - gfx942\n{CODENAMES}: []\n", f"{IDS}: []\n{CODENAMES}: [gfx942]\n"),
        (f"{IDS}: [GFX942]\n{CODENAMES}: [gfx942]\n", f"{IDS}: []\n{CODENAMES}: [gfx942]\n"),
        (f"{CODENAMES}: [mi300x, cdna3]\n", f"{CODENAMES}: [cdna3]\n{IDS}: [{X}]\n"),
        (f"{IDS}: [gfx942]\n{CODENAMES}: [{X}]\n", f"{IDS}: [{X}]\n{CODENAMES}: [gfx942]\n"),
        (
            "claims:\n- expr: '[[mi300x]].vram_gb'\n  equals: 192 GB\n",
            f"claims:\n- expr: '[[{X}]].vram_gb'\n  equals: 192 GB\n",
        ),
        (
            f"{IDS}: &all [mi300x]\nhardware_parameters: [{{parameter: peak_flops, effect: e, values_for: *all}}]\n",
            f"{IDS}: &all [{X}]\nhardware_parameters: [{{parameter: peak_flops, effect: e, values_for: *all}}]\n",
        ),
    ],
)
def test_repairs_keep_every_other_byte(kb, before, after):
    file = kb.flop_yaml(before)
    file.chmod(0o640)
    mode = file.stat().st_mode
    assert kb.run("fix-refs").status == 0
    assert kb.read("data/flops/decode.yaml") == FLOP_YAML + after
    assert file.stat().st_mode == mode
    assert kb.findings() == []


def test_what_is_not_forced_is_listed_and_left(kb):
    kb.flop(
        "decode",
        **{IDS: ["a100", "mi300"]},
        notes="See [[mi300x]].",
        hardware_parameters=[{"parameter": "peak_flops", "effect": "e", "values_for": ["gfx942"]}],
    )
    before, result = kb.snapshot(), kb.run("fix-refs")
    assert (result.status, kb.snapshot()) == (1, before)
    assert f"candidates: {A40}, {A80}" in result.out
    assert "no sibling for codenames" in result.out


def test_an_edit_never_reaches_an_aliases_other_uses(kb):
    kb.flop_yaml(f"scales_with: [&part mi300x]\n{IDS}: [*part, MI300A]\n")
    result = kb.run("fix-refs")
    assert kb.read("data/flops/decode.yaml").endswith(
        f"[&part mi300x]\n{IDS}: [*part, amd-instinct-mi300a]\n"
    )
    assert result.status == 1
    assert "shared through a YAML anchor" in result.out


def test_extend_schema(kb):
    fields = {name: {} for name in kb.load(kb.flop("decode", **{IDS: ["gfx942"]}))}
    schema = {"properties": fields, "additionalProperties": False}
    kb.write("schemas/flop.schema.json", schema)
    before, result = kb.snapshot(), kb.run("fix-refs")
    assert (result.status, kb.snapshot(), kb.only()["fixable"]) == (1, before, False)
    assert "--extend-schema" in result.out
    assert kb.run("fix-refs", "--extend-schema").status == 0
    assert kb.load("schemas/flop.schema.json")["properties"] == fields | {
        CODENAMES: {"type": "array", "items": {"type": "string"}}
    }
    assert kb.findings() == []


def test_a_repair_that_would_break_the_schema_is_refused(kb):
    kb.write("schemas/flop.schema.json", {"properties": {IDS: {"minItems": 1}}})
    kb.flop("decode", **{IDS: ["gfx942"]})
    before = kb.snapshot()
    assert "would break its schema" in kb.run("fix-refs").out
    assert kb.snapshot() == before


def test_diff_writes_nothing_and_git_applies_it(repo):
    repo.write("data/flops/a b é.yaml", f"id: x\r\n{IDS}: [mi300x]".encode())
    before, patch = repo.snapshot(), repo.run("fix-refs", "--diff").out
    assert repo.snapshot() == before
    assert repo.spawn("apply", command=["git"], input=patch.encode()).status == 0
    assert repo.read("data/flops/a b é.yaml") == f"id: x\r\n{IDS}: [{X}]"


def test_map_remove_paths_and_json(kb):
    kb.flop("one", **{IDS: ["a100", "junk", A80]})
    kb.flop("two", **{IDS: ["a100"]})
    result = kb.run(
        "fix-refs",
        "data/flops/one.json",
        "--map",
        f"a100={A40},{A80}",
        "--remove",
        "junk",
        "--format",
        "json",
    )
    assert (result.status, result.json["files"], result.json["summary"]["repaired"]) == (
        0,
        ["data/flops/one.json"],
        2,
    )
    assert (kb.load("data/flops/one.json")[IDS], kb.load("data/flops/two.json")[IDS]) == (
        [A40, A80],
        ["a100"],
    )


@pytest.mark.parametrize(
    ("mapping", "cause"),
    [
        ("a100=nope", "no accelerator has"),
        ("a100=fabric", "is an interconnect"),
        ("a100", "OLD=NEW"),
        ("a100=mi300x", X),
    ],
)
def test_map_refuses_a_bad_target(kb, mapping, cause):
    kb.flop("one", **{IDS: ["a100", "mi300x"]})
    before, result = kb.snapshot(), kb.run("fix-refs", "--map", mapping)
    assert (result.status, kb.snapshot()) == (2, before)
    assert cause in result.err


def test_known_debt_does_not_fail_the_hook(kb):
    kb.flop("one", **{IDS: ["a100"]})
    kb.run("baseline")
    assert (kb.run("fix-refs").status, kb.run("fix-refs", "--no-baseline").status) == (0, 1)


def interview(kb, *answers):
    pexpect = terminals()
    terminal = pexpect.spawn(
        KBCHECK[0],
        [*KBCHECK[1:], "fix-refs", "-i"],
        cwd=kb.root,
        env=os.environ | {"PYTHONPATH": str(PROJECT)},
        encoding="utf-8",
        timeout=60,
    )
    screen = ""
    for answer in answers:
        terminal.expect_exact("[s]: ")
        screen += terminal.before
        terminal.sendintr() if answer is None else terminal.sendline(answer)
    terminal.expect(pexpect.EOF)
    terminal.close()
    return terminal.exitstatus, screen + terminal.before


def test_interactive(kb):
    kb.flop("one", **{IDS: ["a100", "junk", "zzz"]})
    kb.flop("two", **{IDS: ["a100"]})
    status, screen = interview(kb, "e", "fabric", "1 2", "2", "r", "s")
    assert "vram_gb: 40" in screen
    assert "is an interconnect" in screen
    assert (status, kb.load("data/flops/one.json")[IDS], kb.load("data/flops/two.json")[IDS]) == (
        1,
        [A40, A80, "zzz"],
        [A80],
    )


def test_ctrl_c_keeps_the_answers_so_far(kb):
    kb.flop("one", **{IDS: ["a100", "junk"]})
    status, screen = interview(kb, "2", None)
    assert (status, kb.load("data/flops/one.json")[IDS]) == (130, [A80, "junk"])
    assert "Traceback" not in screen


def test_interactive_needs_a_terminal(kb):
    assert "needs a terminal" in kb.spawn("fix-refs", "-i", input=b"").err


def test_the_hook_never_repoints_the_id_of_an_untracked_record(repo):
    repo.accelerator("mi300x")
    repo.flop("decode", affected_by_hardware=["mi300x"])
    before, result = repo.snapshot(), repo.run("fix-refs", "--tracked")
    assert (result.status, repo.snapshot()) == (1, before)
    assert "data/accelerators/mi300x.json, which needs `git add`" in result.out
    assert "git does not track data/accelerators/mi300x.json" in repo.run("check", "--tracked").err


def test_a_refused_decision_is_reported_although_the_baseline_knows_it(kb):
    kb.write("schemas/flop.schema.json", {"properties": {"sources": {"minItems": 1}}})
    kb.flop("decode", sources=["gone"])
    kb.run("baseline")
    result = kb.run("fix-refs", "--remove", "gone")
    assert (result.status, "would break its schema" in result.out) == (1, True)


def test_help_and_a_step_back(kb):
    kb.flop("one", sources=["lost"], **{IDS: ["a100", "junk"]})
    _, screen = interview(kb, "?", "1", "b", "2", "s", "s")
    assert "take the last answer back" in screen
    assert screen.index("== Accelerator") < screen.index("`junk`") < screen.index("== Source")
    assert kb.load("data/flops/one.json")[IDS] == [A80, "junk"]


def test_going_record_by_record_shows_each_use_that_an_answer_changes(kb):
    kb.accelerator(
        "part", flops=[{"precision": "fp8", "tflops": 1, "basis": "derived", "source_id": "lost"}] * 13
    )
    _, screen = interview(kb, "e", "r")
    assert "13 uses in accelerators/part" in screen
    assert "flops[12].source_id" in screen
