"""The workflow that `init` writes, and the action's script, on a pull request and on a push."""

import os

import pytest
import yaml

from tests.support import PROJECT

WORKFLOW = ".github/workflows/kbcheck.yml"


def workflow_status(kb, target, before):
    script = yaml.safe_load(kb.read(WORKFLOW))["jobs"]["kbcheck"]["steps"][-1]["run"]
    variables = {"ROOT": ".", "TARGET": target, "BEFORE": before, "GITHUB_STEP_SUMMARY": "../summary.md"}
    return kb.spawn("-ec", script, command=["bash"], env=os.environ | variables).status


def action_status(kb, target, before):
    variables = {
        "GITHUB_EVENT_NAME": "pull_request" if target else "push",
        "GITHUB_BASE_REF": target,
        "PUSH_BEFORE": before,
        "INPUT_FAIL_ON_LOOSENING": "true",
        "INPUT_FAIL_ON_WAIVER": "true",
        "INPUT_FAIL_ON_BASELINE_GROWTH": "true",
    }
    return kb.spawn(PROJECT / ".github/gate.sh", command=["bash"], env=os.environ | variables).status


@pytest.mark.parametrize("status", [workflow_status, action_status])
def test_a_push_fails_on_new_findings_alone(repo, status):
    repo.run("init")
    repo.flop("old", sources=["missing"])
    repo.commit()
    before = repo.git("rev-parse", "HEAD").strip()
    repo.git("update-ref", "refs/remotes/origin/main", before)
    repo.write("kbcheck.toml", repo.read("kbcheck.toml") + '[severity]\nclaim = "off"\n')
    repo.commit()
    assert (status(repo, "main", before), status(repo, "", before)) == (1, 0)
    assert status(repo, "", "0" * 40) == 1  # with no commit before it, the old finding counts
    repo.flop("new", sources=["missing"])
    repo.commit()
    assert status(repo, "", before) == 1


def test_only_the_main_branch_is_checked_on_a_push(repo):
    def branches():
        repo.run("init")
        events = yaml.safe_load(repo.read(WORKFLOW))[True]  # YAML 1.1 reads `on` so
        (repo.root / WORKFLOW).unlink()
        return events["push"]["branches"]

    repo.git("checkout", "-qb", "topic")
    assert branches() == ["main", "master"]
    repo.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
    assert branches() == ["trunk"]


def test_a_local_address_is_said_to_be_of_no_use_to_others(repo):
    repo.write(WORKFLOW, "name: ours\n")
    result = repo.run("init", "--repo", "file:///opt/kbcheck", "--rev", "v1")
    assert "others cannot use" in result.err
    assert "others cannot use" in repo.read(".pre-commit-config.yaml")
