"""The project's own data, example and manual."""

import re
import shlex
import shutil

import pytest
import yaml

from tests.support import KBCHECK, PROJECT, not_on_windows


@pytest.fixture
def copy(empty):
    for folder in ("data", "docs"):
        shutil.copytree(PROJECT / folder, empty.root / folder, ignore=shutil.ignore_patterns("example"))
    shutil.copy(PROJECT / "pyproject.toml", empty.root)
    return empty


@pytest.fixture
def example(empty):
    unwanted = shutil.ignore_patterns(".kbcheck_cache")
    shutil.copytree(PROJECT / "docs/example", empty.root, ignore=unwanted, dirs_exist_ok=True)
    return empty


def test_data_and_manual_pass_strictly_and_every_declared_claim_holds(copy):
    assert copy.run("check", "--strict").status == 0
    assert {claim["verdict"] for claim in copy.claims() if claim["rule"] == "claim-declared"} == {"holds"}


def test_a_changed_input_fails_exactly_the_claims_that_read_it(copy):
    copy.edit("data/interconnect/ethernet-100g.json", '"bandwidth_gbps": 12.5', '"bandwidth_gbps": 25')
    assert {(finding["record"], finding["field"]) for finding in copy.findings()} == {
        ("flops/gradient-allreduce-infiniband", "claims[2].equals"),
        ("interconnect/ethernet-100g", "bandwidth_basis"),
    }


def test_the_readme_shows_the_examples_real_output(example):
    shown = re.search(r"```text\n(.*?)```", (PROJECT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    assert shown in example.run("check").out
    example.run("fix-refs")
    assert example.rules() == ["schema", "claim-comparison"]


@not_on_windows("has no POSIX shell for the README's commands")
def test_the_readmes_first_minute(example):
    example.git("init", "-q")
    example.commit()
    blocks = re.findall(r"```console\n(.*?)```", (PROJECT / "README.md").read_text("utf-8"), re.DOTALL)
    steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)
    assert len(steps) == 6
    for command, shown in steps:
        assert example.spawn("-c", command, command=["sh"]).out.startswith(shown)


def test_the_example_leads_from_a_saved_sheet_to_a_cost(example):
    assert {claim["verdict"] for claim in example.claims("acme-q7", "docs/power.md")} == {"holds"}
    example.edit("data/sources/acme-sheet.yaml.txt", "450", "500")
    example.edit("data/accelerators/acme-q7.yaml", "450", "500")
    assert example.underlined(example.only("docs/power.md")) == "$1.30"


@not_on_windows("the hook is a line for a POSIX shell")
def test_the_agents_hook_is_silent_until_a_new_file_is_wrong(empty):
    hook = re.search(r"```sh\n(.*)\n```", (PROJECT / "docs/agents.md").read_text("utf-8"))[1]
    shell = ["sh", "-c", hook.replace("kbcheck", shlex.join(KBCHECK))]
    empty.flop("old", sources=["long-lost"])
    empty.git("init", "-q")
    empty.commit()
    assert empty.spawn(command=shell) == (0, "", "")
    empty.flop("new", notes="So 2 x 4 GB = 10 GB.")
    status, out, err = empty.spawn(command=shell)
    assert (status, out, "new.json" in err, "long-lost" in err) == (2, "", True, False)


def test_the_manuals_queries_run(copy):
    manual = "".join(page.read_text(encoding="utf-8") for page in (PROJECT / "docs").glob("*.md"))
    commands = re.findall(r"^kbcheck ((?:calc|refs|graph|query) .*)$", manual, re.MULTILINE)
    assert len(commands) > 5
    assert [command for command in commands if copy.run(*shlex.split(command, comments=True)).status] == []


def test_the_manuals_configurations_are_valid(copy):
    manual = "".join(page.read_text(encoding="utf-8") for page in (PROJECT / "docs").glob("*.md"))
    (copy.root / "pyproject.toml").unlink()
    for text in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL):
        copy.write("kbcheck.toml", text)
        assert "kbcheck.toml" not in copy.run("check", "--select", "id").err


def test_the_data_passes_the_strict_preset(copy):
    (copy.root / "pyproject.toml").unlink()
    copy.write("kbcheck.toml", 'preset = "inference-strict"\n')
    assert copy.findings() == []


@not_on_windows("has no POSIX shell to run a workflow's step")
def test_the_manuals_job_refreshes_the_main_branch(example, tmp_path):
    workflow = re.search(
        r"```yaml\n(.*?)```", (PROJECT / "docs/views.md").read_text(encoding="utf-8"), re.DOTALL
    )[1]
    script = yaml.safe_load(workflow)["jobs"]["refresh"]["steps"][-1]["run"]
    example.git("init", "-q", "-b", "main")
    example.accelerator("acme-q9", vram_gb=512)
    example.commit()
    example.git("init", "-q", "--bare", str(tmp_path / "origin"))
    example.git("remote", "add", "origin", str(tmp_path / "origin"))
    example.git("push", "-q", "-u", "origin", "main")
    for _ in range(2):
        assert example.spawn("-ec", script, command=["bash"]).status == 0
    assert "| 1 | [[acme-q9]] | 512 GB |" in example.git("show", "origin/main:docs/ranking.md")
    assert example.git("rev-list", "--count", "origin/main").strip() == "2"
