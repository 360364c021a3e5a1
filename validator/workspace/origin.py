"""Where kbcheck itself can be fetched from. It is never guessed."""

import json
import os
import re
from importlib import metadata
from typing import NamedTuple

from validator.model import KbcheckError, quote

_GITHUB = re.compile(r"(?:https://|ssh://git@|git@)github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_SAFE = re.compile(r"[\w@:/.+~%][\w@:/.+~%-]*")


class Origin(NamedTuple):
    """A git repository that holds kbcheck, and the revision of it to pin."""

    url: str
    revision: str

    @property
    def github_name(self) -> str | None:
        """Returns `owner/repository` for a URL on GitHub, or else None."""
        match = _GITHUB.fullmatch(self.url)
        return match[1] if match else None

    @property
    def is_local(self) -> bool:
        """Says whether the repository is a folder on this machine."""
        return self.url.startswith("file:") or os.path.isabs(self.url)

    @property
    def requirement(self) -> str:
        """Returns the `git+URL@revision` by which pip installs it."""
        url = re.sub(r"^([\w.-]+@[\w.-]+):", r"ssh://\1/", self.url)
        return f"git+{url}@{self.revision}"


def _installed() -> Origin | None:
    try:
        record = json.loads(metadata.distribution("kbcheck").read_text("direct_url.json") or "{}")
    except (metadata.PackageNotFoundError, ValueError):
        return None
    commit = record.get("vcs_info", {}).get("commit_id")
    return Origin(record["url"], commit) if commit else None


def _local_head(folder: str) -> str | None:
    from validator.workspace.git import Repository

    return Repository(folder).attempt("rev-parse", "HEAD")


def find_origin(url: str | None, revision: str | None) -> Origin | None:
    """Returns the origin that the options give, or else the installed one; None if that was not from git."""
    installed = _installed()
    if url and os.path.isdir(url):
        url, revision = os.path.abspath(url).replace(os.sep, "/"), revision or _local_head(url)
    url = url or (installed.url if installed else None)
    revision = revision or (installed.revision if installed else None)
    if url is None:
        return None
    if revision is None:
        raise KbcheckError("--repo needs --rev, the tag or commit of kbcheck to pin")
    url = re.sub(r"^(https?://)[^/@]*@", r"\1", url.removeprefix("git+"))  # a token must not be committed
    for value in (url, revision):
        if not _SAFE.fullmatch(value):
            raise KbcheckError(
                f"{quote(value)} is not a git URL or revision that can be written into a workflow"
            )
    return Origin(url, revision)
