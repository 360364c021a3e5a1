import os
import sysconfig

import pytest
from hypothesis import HealthCheck, settings

from tests.support import KnowledgeBase

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", parent=settings.get_profile("seeded"), derandomize=False, max_examples=4000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(autouse=True)
def isolated_environment(monkeypatch):
    """Tests may run inside a git hook or on a CI runner; neither may leak into them."""
    for name in [
        name
        for name in os.environ
        if name.startswith(("GIT_", "GITHUB_")) or name in ("CI", "GITLAB_CI", "FORCE_COLOR", "NO_COLOR")
    ]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")  # Git for Windows converts line ends there
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"])
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.com")


@pytest.fixture
def empty(tmp_path, monkeypatch):
    (tmp_path / "kb").mkdir()
    monkeypatch.chdir(tmp_path / "kb")
    return KnowledgeBase(tmp_path / "kb")


@pytest.fixture
def kb(empty):
    """A clean knowledge base of a few accelerators, on the packaged schemas."""
    return empty.with_hardware()


@pytest.fixture
def repo(kb):
    kb.flop("decode", affected_by_hardware=["amd-instinct-mi300x"])
    kb.git("init", "-q", "-b", "main")
    kb.commit()
    return kb
