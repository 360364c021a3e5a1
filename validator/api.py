"""kbcheck for other programs. Everything in `__all__` is stable; see docs/commands.md."""

import os

from validator.isolation import ForeignImportsBarred

with ForeignImportsBarred():
    import gc
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from contextlib import contextmanager
    from typing import Any

    from validator.check.options import CheckOptions
    from validator.check.report import Report
    from validator.check.run import run_check
    from validator.engine.locate import LocatedClaim
    from validator.fix import refresh, work
    from validator.fix.references import FixPlan, Repair, load_references, plan_repairs
    from validator.fix.refresh import RefreshPlan
    from validator.fix.work import WorkPlan
    from validator.model import Finding, KbcheckError, Place, Related
    from validator.query.figures import LocatedFigure, list_figures
    from validator.query.rows import run_query
    from validator.workspace.opening import Root, opened
    from validator.workspace.store import RunSettings

__all__ = [
    "Finding",
    "FixPlan",
    "KbcheckError",
    "LocatedClaim",
    "LocatedFigure",
    "RefreshPlan",
    "Related",
    "Repair",
    "Report",
    "WorkPlan",
    "check",
    "check_draft",
    "claims",
    "figures",
    "plan_fixes",
    "plan_refresh",
    "plan_working",
    "query",
]

Paths = Iterable[str | os.PathLike[str]] | os.PathLike[str]


@contextmanager
def _running(root: Root) -> Iterator[None]:
    """Keeps the checkout off the import path, and pauses the collection of cycles, which would double a warm run."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with ForeignImportsBarred(root):
            yield
    finally:
        if was_collecting:
            gc.enable()


def _strings(items: Paths) -> tuple[str, ...]:
    if isinstance(items, str | os.PathLike):
        return (os.fspath(items),)
    return tuple(os.fspath(item) for item in items)


def check(
    root: Root = None,
    paths: Paths = (),
    *,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    strict: bool = False,
    since: str | None = None,
    staged: bool = False,
    baseline: bool = True,
    cache: bool = True,
    jobs: int = 1,
) -> Report:
    """Checks a knowledge base, as `kbcheck check` does. Raises `KbcheckError` if it cannot be checked."""
    options = CheckOptions(
        _strings(paths), _strings(select), _strings(ignore), strict, since, staged, baseline=baseline
    )
    with _running(root):
        return run_check(root, options, RunSettings(cache, jobs))


def check_draft(
    root: Root,
    path: str | os.PathLike[str],
    content: str | bytes,
    *,
    select: Iterable[str] = (),
    ignore: Iterable[str] = (),
    strict: bool = False,
    baseline: bool = True,
    cache: bool = True,
) -> Report:
    """Checks `content` as if it were the file at `path`, and reports on that file alone. Nothing is written."""
    draft = (os.fspath(path), content.encode(errors="surrogatepass") if isinstance(content, str) else content)
    options = CheckOptions((), _strings(select), _strings(ignore), strict, baseline=baseline, draft=draft)
    with _running(root):
        return run_check(root, options, RunSettings(cache))


def plan_fixes(
    root: Root = None,
    paths: Paths = (),
    *,
    mapping: Mapping[str, Sequence[str]] | None = None,
    extend_schema: bool = False,
    baseline: bool = True,
    cache: bool = True,
) -> FixPlan:
    """Plans what `kbcheck fix-refs` would do. No record changes until the plan's `apply()` is called."""
    decisions: dict[str | Place, Sequence[str]] = {old: _strings(new) for old, new in (mapping or {}).items()}
    with _running(root), opened(root, _strings(paths)) as (workspace, scopes):
        loaded = load_references(workspace, RunSettings(cache))
        return plan_repairs(
            loaded, scopes, decisions, RunSettings(cache), extend_schema=extend_schema, use_baseline=baseline
        )


def claims(root: Root = None, subjects: Paths = (), *, cache: bool = True) -> list[LocatedClaim]:
    """Returns every numeric claim of the given ids and paths, or of the whole knowledge base."""
    with _running(root):
        from validator.query.claims import list_claims

        return list_claims(root, _strings(subjects), RunSettings(cache))[0]


def figures(root: Root = None, subjects: Paths = (), *, cache: bool = True) -> list[LocatedFigure]:
    """Returns each figure of the given ids and paths, or of everything, with what accounts for it."""
    with _running(root):
        return list_figures(root, _strings(subjects), RunSettings(cache))


def plan_working(
    root: Root = None, subjects: Paths = (), *, since: str | None = None, cache: bool = True
) -> WorkPlan:
    """Plans what `kbcheck work` would do. No file changes until the plan's `apply()` is called."""
    with _running(root):
        return work.plan_working(root, _strings(subjects), since, RunSettings(cache))


def plan_refresh(root: Root = None, paths: Paths = (), *, cache: bool = True) -> RefreshPlan:
    """Plans what `kbcheck refresh` would do. No file changes until the plan's `apply()` is called."""
    with _running(root):
        return refresh.plan_refresh(root, _strings(paths), RunSettings(cache))


def query(
    root: Root,
    rows: str,
    *,
    show: Iterable[str] = (),
    order: Iterable[str] = (),
    limit: int | None = None,
    cache: bool = True,
) -> list[dict[str, Any]]:
    """Returns the rows of a query, as `kbcheck query --format json` gives them."""
    with _running(root):
        answer = run_query(root, rows, _strings(show), _strings(order), limit, RunSettings(cache))
    if answer.unread:
        raise KbcheckError(answer.unread[0], "`kbcheck check` says why")
    return answer.as_objects()
