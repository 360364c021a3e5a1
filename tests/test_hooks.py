"""The real pre-commit, and real commits."""

import pytest
import yaml

from tests.support import PROJECT, KnowledgeBase


def install(kb, hook_ids, *arguments):
    """The published hooks, run on the installed command so that no network is needed."""
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    local = [
        hook | {"language": "unsupported", "args": list(arguments)}
        for name in hook_ids
        for hook in hooks
        if hook["id"] == name
    ]
    kb.write(".pre-commit-config.yaml", {"repos": [{"repo": "local", "hooks": local}]})
    kb.commit()
    assert kb.spawn("install", command=["pre-commit"]).status == 0


def commit(kb, *arguments):
    result = kb.spawn("commit", "-m", "change", *arguments, command=["git"])
    return result.status, result.out + result.err


@pytest.fixture(autouse=True)
def pre_commit_home(tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "pre-commit"))


@pytest.fixture
def hooked(repo):
    install(repo, ["kbcheck"])
    return repo


def test_the_manifest_is_valid(empty):
    assert (
        empty.spawn("validate-manifest", PROJECT / ".pre-commit-hooks.yaml", command=["pre-commit"]).status
        == 0
    )


def test_a_clean_commit_passes_despite_unstaged_and_untracked_faults(hooked):
    hooked.flop("good")
    hooked.git("add", ".")
    hooked.flop("good", sources=["missing"])
    hooked.flop("untracked", sources=["missing"])
    assert commit(hooked)[0] == 0


def test_a_delete_only_commit_names_the_referrers(hooked):
    hooked.git("rm", "-q", "data/accelerators/amd-instinct-mi300x.json")
    status, output = commit(hooked)
    assert status == 1
    assert "data/flops/decode.json" in output


def test_an_untracked_record_satisfies_no_reference(hooked):
    hooked.accelerator("new-chip")
    hooked.flop("decode", affected_by_hardware=["new-chip"])
    hooked.git("add", "data/flops")
    status, output = commit(hooked)
    assert status == 1
    assert "`new-chip`" in output


def test_commit_all_and_run_all_files(hooked):
    assert hooked.spawn("run", "--all-files", command=["pre-commit"]).status == 0
    (hooked.root / "data/accelerators/amd-instinct-mi300x.json").unlink()
    status, output = commit(hooked, "-a")
    assert status == 1
    assert "ref-dangling" in output
    hooked.flop("decode", notes="So 2 x 4 = 10.")
    assert "claim-equation" in hooked.spawn("run", "--all-files", command=["pre-commit"]).out
    hooked.flop("decode")
    assert commit(hooked, "-a")[0] == 0


def test_the_repair_hook_fails_the_commit_once(repo):
    install(repo, ["kbcheck-fix-refs", "kbcheck"])
    repo.flop("decode", affected_by_hardware=["mi300a"])
    assert commit(repo, "-a")[0] == 1
    assert repo.load("data/flops/decode.json")["affected_by_hardware"] == ["amd-instinct-mi300a"]
    assert commit(repo, "-a")[0] == 0


def test_the_refresh_hook_fails_the_commit_once(repo):
    install(repo, ["kbcheck-refresh", "kbcheck"])
    repo.write("docs/links.md", '<!-- kbcheck: rows = all("interconnect"); item = id -->\n')
    repo.git("add", "-A")
    assert commit(repo)[0] == 1
    assert repo.read("docs/links.md").endswith("- fabric\n")
    assert commit(repo, "-a")[0] == 0


def test_a_subfolder_in_a_linked_worktree(empty, tmp_path):
    KnowledgeBase(empty.root / "kb").with_hardware().flop(
        "decode", affected_by_hardware=["amd-instinct-mi300x"]
    )
    empty.git("init", "-q")
    install(empty, ["kbcheck"], "--root", "kb")
    empty.git("worktree", "add", "-q", str(tmp_path / "linked"))
    linked = KnowledgeBase(tmp_path / "linked")
    (linked.root / "kb/data/accelerators/amd-instinct-mi300x.json").unlink()
    status, output = commit(linked, "-a")
    assert status == 1
    assert "ref-dangling" in output
