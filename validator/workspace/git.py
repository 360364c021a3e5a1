"""Reads commits and the index through git's plumbing, which never touches the work tree."""

import os
import posixpath
import subprocess
from collections.abc import Iterator
from typing import IO, Any

from validator.model import KbcheckError, quote
from validator.syntax.errors import MAX_FILE_BYTES, ReadError
from validator.workspace.tree import Listed, Tree, digest_of, is_hidden, leaves_root, lies_in

# A hook inherits these from the repository that runs it, which need not be the one being checked.
_REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE"),
)
# No fetching, no helper programs, and no trust in a folder of the data that poses as a repository.
_GIT = (
    "git",
    "-c",
    "protocol.allow=never",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "safe.bareRepository=explicit",
)
_SYMLINK, _SUBMODULE = "120000", "160000"
_DEEPEN = "fetch the history first: `git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout, or GIT_DEPTH: 0 on GitLab"

Entries = dict[str, tuple[str, str]]


def _run(
    arguments: list[str], folder: str | None, environment: dict[str, str]
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            [*_GIT, *arguments],
            cwd=folder,
            env=environment,
            capture_output=True,
            stdin=subprocess.DEVNULL,
            check=False,
        )
    except FileNotFoundError:
        raise KbcheckError("git is not installed", "install it, or run a plain `kbcheck check`") from None


class Repository:
    def __init__(self, root: str) -> None:
        self.root = root
        self.environment = {
            key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES
        }
        self.environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
        if index := os.environ.get("GIT_INDEX_FILE"):
            self._keep_index_if_ours(index)

    def _keep_index_if_ours(self, index: str) -> None:
        query = ["rev-parse", "--absolute-git-dir", "--show-toplevel"]
        theirs = os.fsdecode(_run(query, None, dict(os.environ)).stdout).splitlines()
        if len(theirs) == 2 and self.output(*query).splitlines()[0] == theirs[0]:
            self.environment["GIT_INDEX_FILE"] = os.path.join(theirs[1], index)

    def attempt(self, *arguments: str) -> str | None:
        result = _run(list(arguments), self.root, self.environment)
        return None if result.returncode else os.fsdecode(result.stdout).strip()

    def output(self, *arguments: str) -> str:
        result = _run(list(arguments), self.root, self.environment)
        if result.returncode:
            reason = os.fsdecode(result.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            help = "`--since`, `--staged` and `--tracked` need one" if "not a git repo" in reason else ""
            raise KbcheckError(f"git cannot read {self.root}: {reason}", help)
        return os.fsdecode(result.stdout)

    def _commit(self, ref: str) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def merge_base(self, ref: str) -> str | None:
        """The commit that a change is measured against; None before the first commit."""
        if base := self.attempt("merge-base", "--end-of-options", ref, "HEAD"):
            return base
        is_shallow = self.output("rev-parse", "--is-shallow-repository").strip() == "true"
        if self._commit("HEAD") is None and (
            ref in ("HEAD", self.attempt("symbolic-ref", "--short", "HEAD")) or self._commit(ref)
        ):
            return None
        if self._commit(ref) is None:
            if is_shallow:
                raise KbcheckError(f"{quote(ref)} is not in this shallow clone", _DEEPEN)
            raise KbcheckError(
                f"git knows no commit {quote(ref)}",
                "check its spelling with `git branch --all`, or `git fetch` it",
            )
        if is_shallow:
            raise KbcheckError(f"this shallow clone does not reach the merge base with {quote(ref)}", _DEEPEN)
        raise KbcheckError(
            f"{quote(ref)} shares no history with HEAD", "name the branch that this one started from"
        )

    def commit_entries(self, commit: str | None) -> Entries:
        entries = {}
        for line in self.output("ls-tree", "-r", "-z", commit).split("\0")[:-1] if commit else ():
            details, _, path = line.partition("\t")
            entries[path] = (details[:6], details.rpartition(" ")[2])
        return entries

    def index_entries(self, *, allow_unmerged: bool = False) -> Entries:
        entries = {}
        for line in self.output("ls-files", "--stage", "-z").split("\0")[:-1]:
            details, _, path = line.partition("\t")
            if details[-1] != "0" and not allow_unmerged:
                raise KbcheckError(
                    f"{path} is unmerged, so nothing can be committed yet",
                    "finish the merge, and `git add` it",
                )
            entries[path] = (details[:6], details[7:-2])
        empty = digest_of(b"")
        if any(name == empty or len(name) != len(empty) for _, name in entries.values()):
            # `git add --intent-to-add` leaves an empty entry, which a commit does not include.
            for path in self.output("diff-files", "--relative", "--diff-filter=A", "--name-only", "-z").split(
                "\0"
            ):
                entries.pop(path, None)
        return entries


class GitTree(Tree):
    """A commit, or the index."""

    def __init__(self, repository: Repository, entries: Entries) -> None:
        self.root = repository.root
        self._repository = repository
        self._entries = entries
        self._readers: dict[int, subprocess.Popen[bytes]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return GitTree, (self._repository, self._entries)

    def close(self) -> None:
        if reader := self._readers.pop(os.getpid(), None):
            reader.kill()
            reader.communicate()

    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        for path, (mode, _) in self._entries.items():
            if path == folder and mode in (_SYMLINK, _SUBMODULE):
                yield Listed(path, True)
            elif lies_in(path, folder, recursive):
                yield Listed(
                    path, mode == _SUBMODULE or (mode == _SYMLINK and "." not in posixpath.basename(path))
                )

    def exists(self, path: str) -> bool:
        return path in self._entries

    def known_digest(self, path: str) -> str | None:
        mode, name = self._entries.get(path, (_SYMLINK, ""))
        return None if mode == _SYMLINK else name

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        for _ in range(8):
            if path not in self._entries:
                raise ReadError("the file cannot be read: git does not hold it")
            mode, name = self._entries[path]
            content = self._blob(name, limit)
            if mode != _SYMLINK:
                return content
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(content)))
            if path.startswith("/") or is_hidden(path):
                break
        raise leaves_root()

    def _pipes(self) -> tuple[IO[bytes], IO[bytes]]:
        # Keyed by process, since a forked worker must not share its parent's pipes.
        if os.getpid() not in self._readers:
            self._readers[os.getpid()] = subprocess.Popen(
                [*_GIT, "cat-file", "--batch"],
                cwd=self.root,
                env=self._repository.environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        reader = self._readers[os.getpid()]
        assert reader.stdin and reader.stdout
        return reader.stdin, reader.stdout

    def _blob(self, name: str, limit: int) -> bytes:
        requests, replies = self._pipes()
        requests.write(f"{name}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if len(header) != 3:
            raise KbcheckError(
                f"git does not hold the object {name}", "this may be a partial clone; clone without --filter"
            )
        size = int(header[2])
        content = replies.read(min(size, limit + 1))
        left = size + 1 - len(content)
        while left > 0 and (skipped := len(replies.read(min(left, 1 << 20)))):
            left -= skipped
        return content
