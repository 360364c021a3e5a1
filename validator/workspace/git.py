"""Reads commits and the index through git's plumbing, which never touches the work tree."""

import os
import posixpath
import subprocess
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

from validator.engine.gate import ancestry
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
_SYMLINK, SUBMODULE = "120000", "160000"
_MOST_LINKS = 8
_DEEPEN = "fetch the history first: `git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout, or GIT_DEPTH: 0 on GitLab"

Entries = dict[str, tuple[str, str]]  # each path's mode, and git's name for its content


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
    """Runs git in the folder `root`, without letting it fetch, prompt or take optional locks."""

    def __init__(self, root: str) -> None:
        self.root = root
        self.environment = {
            key: value for key, value in os.environ.items() if key not in _REPOSITORY_VARIABLES
        }
        self.environment |= {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
        if index := os.environ.get("GIT_INDEX_FILE"):
            self._keep_index_if_ours(index)

    def _keep_index_if_ours(self, index: str) -> None:
        """Uses the index file that a hook inherited, but only if it belongs to this repository."""
        query = ["rev-parse", "--absolute-git-dir", "--show-toplevel"]
        theirs = os.fsdecode(_run(query, None, dict(os.environ)).stdout).splitlines()
        if len(theirs) == 2 and self.output(*query).splitlines()[0] == theirs[0]:
            self.environment["GIT_INDEX_FILE"] = os.path.join(theirs[1], index)

    def attempt(self, *arguments: str) -> str | None:
        """Returns the stripped output of a git command, or None if it fails."""
        result = _run(list(arguments), self.root, self.environment)
        return None if result.returncode else os.fsdecode(result.stdout).strip()

    def output(self, *arguments: str) -> str:
        """Returns the output of a git command. Raises `KbcheckError` if it fails."""
        result = _run(list(arguments), self.root, self.environment)
        if result.returncode:
            reason = os.fsdecode(result.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
            help = "`--since`, `--staged` and `--tracked` need one" if "not a git repo" in reason else ""
            raise KbcheckError(f"git cannot read {self.root}: {reason}", help)
        return os.fsdecode(result.stdout)

    def _commit(self, ref: str) -> str | None:
        return self.attempt("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def merge_base(self, ref: str) -> str | None:
        """Returns the commit that a change since `ref` is measured against; None before the first commit."""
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
        """Returns the files of a commit; none if there is no commit."""
        if not commit:
            return {}
        entries = {}
        for line in self.output("ls-tree", "-r", "-z", commit).split("\0")[:-1]:
            details, _, path = line.partition("\t")
            entries[path] = (details[:6], details.rpartition(" ")[2])
        return entries

    def left_out_entries(self) -> Entries:
        """Returns what the index holds and the work tree does not.

        That is the rest of a sparse checkout, and empty submodules.
        """
        entries = {}
        listing = ""
        with suppress(KbcheckError):  # a plain check needs no git
            listing = self.output("ls-files", "--stage", "-t", "-z")
        for line in listing.split("\0")[:-1]:
            details, _, path = line.partition("\t")
            tag, mode, name, _ = details.split()
            location = os.path.join(self.root, path)
            if mode == SUBMODULE:
                location = os.path.join(location, ".git")
            if (tag == "S" or mode == SUBMODULE) and not os.path.lexists(location):
                entries[path] = (mode, name)
        return entries

    def index_entries(self, *, allow_unmerged: bool = False) -> Entries:
        """Returns the staged files. An unmerged one raises `KbcheckError`, unless that is allowed."""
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
            intended = self.output("diff-files", "--relative", "--diff-filter=A", "--name-only", "-z")
            for path in intended.split("\0"):
                entries.pop(path, None)
        return entries


class GitTree(Tree):
    """A commit, or the index. It follows links and submodules as a checkout of it would."""

    def __init__(self, repository: Repository, entries: Entries) -> None:
        self.root = repository.root
        self._repository = repository
        self._entries = dict(entries)
        self._readers: dict[int, subprocess.Popen[bytes]] = {}
        self._submodules: dict[str, GitTree] = {}
        for path, (mode, commit) in entries.items():
            if mode == SUBMODULE and os.path.lexists(os.path.join(self.root, path, ".git")):
                with suppress(KbcheckError):  # its commit has not been fetched
                    inner = Repository(os.path.join(self.root, path))
                    self._submodules[path] = tree = GitTree(inner, inner.commit_entries(commit))
                    self._entries |= {f"{path}/{name}": entry for name, entry in tree._entries.items()}
                    del self._entries[path]
        self._paths = sorted(self._entries)
        self._has_links = any(mode == _SYMLINK for mode, _ in self._entries.values())

    def close(self) -> None:
        """Stops the git processes that this process started to read files."""
        for tree in self._submodules.values():
            tree.close()
        if reader := self._readers.pop(os.getpid(), None):
            reader.kill()
            reader.communicate()

    def _content(self, path: str, limit: int) -> bytes:
        for folder, tree in self._submodules.items():
            if path.startswith(folder + "/"):
                return tree._content(path.removeprefix(folder + "/"), limit)
        return self._blob(self._entries[path][1], limit)

    def _real(self, path: str) -> str | None:
        """Returns a path with every link on the way followed.

        It is None if a link leads out of the root or to something hidden, or if there are too many.
        """
        if not self._has_links:
            return path
        for _ in range(_MOST_LINKS):
            links = (place for place in ancestry(path) if self._entries.get(place, ("",))[0] == _SYMLINK)
            link = next(links, "")
            if not link:
                return path
            target = os.fsdecode(self._content(link, 4096))
            path = posixpath.normpath(posixpath.join(posixpath.dirname(link), target) + path[len(link) :])
            if path.startswith("/") or is_hidden(path):
                break
        return None

    def _under(self, folder: str) -> list[str]:
        """Returns the paths under a folder. They sort between `folder/` and `folder0`, as `0` follows `/`."""
        if not folder:
            return self._paths
        return self._paths[bisect_left(self._paths, folder + "/") : bisect_left(self._paths, folder + "0")]

    def _is_folder_link(self, path: str) -> bool:
        if (mode := self._entries[path][0]) != _SYMLINK:
            return mode == SUBMODULE
        real = self._real(path)
        return "." not in posixpath.basename(path) if real is None else bool(self._under(real))

    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        real = self._real(folder)
        if real is None or self._entries.get(real, ("",))[0] == SUBMODULE:
            yield Listed(folder, True)
            return
        for path in self._under(real):
            if lies_in(path, real, recursive):
                yield Listed(folder + path[len(real) :], self._is_folder_link(path))

    def exists(self, path: str) -> bool:
        return path in self._entries or self._real(path) in self._entries

    def known_digest(self, path: str) -> str | None:
        """Returns git's name for a file's content, or None for a link or a path that it does not hold."""
        mode, name = self._entries.get(path, (_SYMLINK, ""))
        return None if mode == _SYMLINK else name

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        if (real := self._real(path)) is None:
            raise leaves_root()
        if self._entries.get(real, (SUBMODULE,))[0] == SUBMODULE:
            raise ReadError("the file cannot be read: git does not hold it")
        return self._content(real, limit)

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


class CompletedTree(Tree):
    """A work tree, with what a sparse checkout or an empty submodule leaves out of it taken from the index."""

    def __init__(self, present: Tree, rest: GitTree) -> None:
        self.root = present.root
        self._present, self._rest = present, rest
        self.left_out = present.left_out

    def walk(self, folder: str, *, recursive: bool = True) -> Iterator[Listed]:
        for tree in (self._present, self._rest):
            yield from tree.walk(folder, recursive=recursive)

    def exists(self, path: str) -> bool:
        return self._present.exists(path) or self._rest.exists(path)

    def read(self, path: str, limit: int = MAX_FILE_BYTES) -> bytes:
        """Returns a file's content, from the index if the work tree leaves it out."""
        if not self._rest.exists(path):
            return self._present.read(path, limit)
        try:
            return self._rest.read(path, limit)
        except KbcheckError:
            raise KbcheckError(
                f"{path} is not checked out, and this partial clone has not fetched it",
                f"run `git sparse-checkout add {posixpath.dirname(path) or path}`, or list it under `exclude`",
            ) from None

    def close(self) -> None:
        self._rest.close()
