"""Runs git's plumbing, which never touches the work tree."""

import os
import stat
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress

from validator.model import KbcheckError, quote
from validator.workspace.root import repository_prefix, repository_top
from validator.workspace.tree import digest_of

# A hook inherits these from the repository that runs it, which need not be the one being checked.
_REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE"),
)
# No fetching, no helper programs, and no trust in a folder of the data that poses as a repository.
_GUARDS = (
    "-c",
    "protocol.allow=never",
    "-c",
    "core.fsmonitor=false",
    "-c",
    "safe.bareRepository=explicit",
)
SYMLINK, SUBMODULE = "120000", "160000"
_C_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"})
_DEEPEN = "fetch the history first: `git fetch --unshallow`, or `fetch-depth: 0` for actions/checkout, or GIT_DEPTH: 0 on GitLab"

Entries = dict[str, tuple[str, str]]  # each path's mode, and git's name for its content


def _program() -> str:
    """Returns where git is installed.

    A bare `git` might be a file of the checkout, since Windows looks in the working folder first, and so does
    `shutil.which` there. A relative folder in PATH does the same on any system.
    """
    name = "git.exe" if os.name == "nt" else "git"
    for folder in os.get_exec_path():
        location = os.path.join(folder.strip('"'), name)
        if os.path.isabs(location) and os.path.isfile(location) and os.access(location, os.X_OK):
            return location
    raise KbcheckError("git is not installed", "install it, or run a plain `kbcheck check`")


def _run(
    arguments: list[str], folder: str | None, environment: dict[str, str], input: str = ""
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        [_program(), *_GUARDS, *arguments],
        cwd=folder,
        env=environment,
        capture_output=True,
        input=os.fsencode(input),
        check=False,
    )


def _is_regular_file(location: str) -> bool:
    try:
        return stat.S_ISREG(os.lstat(location).st_mode)
    except OSError:
        return False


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

    def output(self, *arguments: str, input: str = "") -> str:
        """Returns the output of a git command. Raises `KbcheckError`, with git's own advice, if it fails."""
        result = _run(list(arguments), self.root, self.environment, input)
        if result.returncode:
            reason, _, advice = os.fsdecode(result.stderr).strip().partition("\n")
            help = " ".join(advice.split())
            if "not a git repo" in reason:
                help = "`--since`, `--staged` and `--tracked` need one"
            raise KbcheckError(f"git cannot read {self.root}: {reason.removeprefix('fatal: ')}", help)
        return os.fsdecode(result.stdout)

    def versions_of(self, path: str, most: int) -> Iterator[bytes]:
        """Yields the earlier contents of a file, the latest first: that in the index, and then those of its last commits."""
        log = ("log", f"-{most}", "--no-show-signature", "--format=%H", "HEAD", "--", f":(literal){path}")
        for commit in ("", *(self.attempt(*log) or "").split()):
            result = _run(["cat-file", "blob", f"{commit}:./{path}"], self.root, self.environment)
            if not result.returncode:
                yield result.stdout

    def start_reader(self) -> subprocess.Popen[bytes]:
        """Starts a process that answers each object's name with its content."""
        return subprocess.Popen(
            [_program(), *_GUARDS, "cat-file", "--batch"],
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def names_if_added(self, paths: Sequence[str]) -> dict[str, str]:
        """Returns the name that `git add` would give each file's content, once it had converted line ends and so on.

        A file that has a `filter` is left out, since that is another program.
        """
        paths = [path for path in paths if _is_regular_file(os.path.join(self.root, path))]
        if not paths:
            return {}
        fields = self.output("check-attr", "-z", "--stdin", "filter", input="\0".join(paths)).split("\0")
        filters = zip(paths, fields[2::3], strict=True)
        paths = [path for path, value in filters if value in ("unspecified", "unset")]
        # Some versions of git read these paths from the top, wherever they are run.
        top, prefix = repository_top(self.root) or self.root, repository_prefix(self.root)
        lines = "".join(f'"{(prefix + path).translate(_C_ESCAPES)}"\n' for path in paths)
        result = _run(["hash-object", "--stdin-paths"], top, self.environment, lines)
        # Git stops at a file that it cannot read, and the rest then count as changed.
        return dict(zip(paths, result.stdout.decode().split(), strict=False))

    def text_links(self, entries: Entries) -> frozenset[str]:
        """Returns the symbolic links that git has checked out as small files of text, as it does on Windows."""
        links = [path for path, (mode, _) in entries.items() if mode == SYMLINK]
        files = frozenset(path for path in links if _is_regular_file(os.path.join(self.root, path)))
        if files and self.attempt("config", "--bool", "core.symlinks") == "false":
            return files
        return frozenset()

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
