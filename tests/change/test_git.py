"""`--since` and `--staged`, on real repositories."""

import os
import unicodedata

import pytest

from tests.support import KnowledgeBase, make_link

MI300X = "data/accelerators/amd-instinct-mi300x.json"


def test_since_reports_only_what_is_new_against_the_merge_base(repo):
    repo.flop("old", sources=["missing"])
    repo.commit()
    repo.git("branch", "topic")
    repo.flop("old")
    repo.commit()
    repo.git("checkout", "-q", "topic")
    assert repo.findings("--since", "main") == []
    repo.flop("new", sources=["missing"])
    before = repo.snapshot(), repo.read(".git/HEAD"), repo.git("status", "--porcelain")
    assert repo.only("--since", "main")["record"] == "flops/new"
    assert (repo.snapshot(), repo.read(".git/HEAD"), repo.git("status", "--porcelain")) == before


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (lambda repo: (repo.root / MI300X).unlink(), "ref-dangling"),
        (lambda repo: repo.write("schemas/flop.schema.json", {"required": ["owner"]}), "schema"),
        (lambda repo: repo.write("kbcheck.toml", 'severity.ref-link = "error"'), "ref-link"),
    ],
)
def test_a_change_is_blamed_for_what_breaks_elsewhere(repo, change, rule):
    repo.flop("decode", affected_by_hardware=["amd-instinct-mi300x"], notes="See [[gone]].")
    repo.commit()
    change(repo)
    finding = repo.only("--since", "HEAD")
    assert (finding["rule"], finding["path"]) == (rule, "data/flops/decode.json")


def test_unknown_ref_and_shallow_clone(repo, tmp_path):
    assert "git knows no commit `nope`" in repo.run("check", "--since", "nope").err
    assert repo.run("check", "--since=--output=x").status == 2
    repo.git("checkout", "-qb", "topic")
    repo.flop("new")
    repo.commit()
    repo.git(
        "clone", "-q", "--depth=1", "--no-single-branch", f"file://{repo.root}", str(tmp_path / "shallow")
    )
    result = repo.run("check", "--root", tmp_path / "shallow", "--since", "origin/main")
    assert result.status == 2
    assert "fetch-depth: 0" in result.err


def test_staged_is_exactly_the_index(repo):
    repo.flop("decode", affected_by_hardware=["new-chip"])
    repo.git("add", ".")
    repo.flop("decode")
    repo.accelerator("new-chip")
    repo.git("add", "--intent-to-add", "data/accelerators")
    assert repo.findings() == []
    assert '"new-chip"' in repo.only("--staged")["excerpt"]


@pytest.mark.parametrize("option", [["--staged"], ["--since", "HEAD"], ["--since", "main"]])
def test_before_the_first_commit(kb, option):
    kb.flop("decode", sources=["missing"])
    kb.git("init", "-q", "-b", "main")
    kb.git("add", ".")
    assert kb.rules(*option) == ["ref-dangling"]


@pytest.mark.parametrize("option", [["--staged"], ["--since", "main"]])
def test_a_subfolder_in_a_linked_worktree(empty, tmp_path, option):
    KnowledgeBase(empty.root / "my kb").with_hardware().flop(
        "old", sources=["missing"] * (option != ["--staged"])
    )
    empty.git("init", "-q", "-b", "main")
    empty.commit()
    empty.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = KnowledgeBase(tmp_path / "linked/my kb")
    linked.flop("new", sources=["missing"])
    linked.git("add", ".")
    assert linked.only("--root", linked.root, *option)["path"] == "data/flops/new.json"


def test_another_repositorys_variables_are_dropped(repo, tmp_path):
    other = KnowledgeBase(tmp_path / "other")
    other.write("README", "")
    other.git("init", "-q")
    other.commit()
    environment = os.environ | {"GIT_DIR": str(other.root / ".git"), "GIT_INDEX_FILE": ".git/index"}
    assert other.spawn("check", "--staged", "--root", repo.root, env=environment).status == 0


@pytest.mark.parametrize("option", [["--staged"], ["--since", "HEAD"]])
def test_baseline_growth_is_announced_and_can_fail(repo, option):
    repo.flop("new", sources=["missing"])
    repo.run("baseline")
    repo.git("add", ".")
    result = repo.run("check", *option)
    assert result.status == 0
    assert "This change adds 1 entry to the baseline" in result.out
    assert repo.run("check", *option, "--fail-on-baseline-growth").status == 1


@pytest.mark.parametrize("with_baseline", [False, True])
def test_renaming_a_record_brings_no_new_debt(repo, with_baseline):
    repo.flop("old", sources=["missing"])
    if with_baseline:
        repo.run("baseline")
    repo.commit()
    repo.run("rename", "old", "new")
    assert repo.run("check", "--since", "HEAD", "--fail-on-baseline-growth").status == 0


def test_a_base_that_cannot_be_checked_hides_nothing(repo):
    repo.flop("old", sources=["missing"])
    repo.write("kbcheck.toml", "broken =")
    repo.commit()
    repo.write("kbcheck.toml", "")
    result = repo.run("check", "--since", "HEAD")
    assert result.status == 1
    assert "every finding counts as new" in result.err


def submodule(repo, folder, path, content):
    inner = KnowledgeBase(repo.root.parent / "inner")
    inner.write(path, content)
    inner.git("init", "-q")
    inner.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(inner.root), folder)
    repo.commit()


def test_schemas_in_a_submodule_or_behind_a_link(repo):
    submodule(repo, "vendor", "flop.schema.json", {"required": ["zzz"]})
    make_link(repo.root / "schemas", "vendor")
    repo.commit()
    assert repo.rules() == repo.rules("--tracked") == repo.rules("--staged") == ["schema"]


def test_an_empty_submodule_is_never_passed_in_silence(repo):
    submodule(repo, "data/gotchas", "a.json", {"sources": ["gone"]})
    assert repo.rules() == repo.rules("--tracked") == repo.rules("--staged") == ["ref-dangling"]
    repo.git("submodule", "deinit", "-q", "data/gotchas")
    assert repo.rules() == ["file-stray"]
    assert "empty submodule" in repo.report("--since", "HEAD")["notices"][0]


def test_a_sparse_checkout_is_checked_whole(repo):
    repo.git("sparse-checkout", "set", "data/flops")
    report = repo.report("--since", "HEAD")
    assert (report["findings"], report["summary"]["records"], report["review"]["removed"]) == ([], 6, [])
    assert "sparse" in report["notices"][0]


def test_an_accent_that_the_disk_spells_differently(repo):
    file = repo.write("data/engines/café.yaml", "sources: [gone]")
    repo.commit()
    file.rename(unicodedata.normalize("NFD", str(file)))
    assert repo.rules("--tracked") == ["ref-dangling"]


def test_a_type_that_loses_its_schema(repo):
    repo.write("schemas/engine.schema.json", {})
    repo.write("data/engines/a.json", {})
    repo.commit()
    repo.git("mv", "schemas/engine.schema.json", "schemas/engines.schema.json")
    assert "no schema" in repo.only("--since", "HEAD")["message"]
