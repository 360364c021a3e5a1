"""What the `ref-*` rules share: the wording of a target, and the shape of a fault."""

from collections.abc import Iterable

from validator.kb.snapshot import Snapshot
from validator.model import Fault, join_words, with_article
from validator.refs.uses import Use
from validator.rules.base import Rule, example

MI300X = example("accelerators", "amd-instinct-mi300x", "architecture: CDNA3 (gfx942)")


def bottleneck(fields: str) -> dict[str, str]:
    return example("flops", "decode", fields)


def target_types(use: Use, kb: Snapshot) -> tuple[str, ...]:
    return use.field.targets if use.field else kb.names.all_types


def wanted(use: Use) -> str:
    """`accelerator`, or `record` where nearly any type will do."""
    return join_words(use.field.targets, "or") if use.field and len(use.field.targets) <= 3 else "record"


def an_id(use: Use) -> str:
    return f"{with_article(wanted(use))} id"


def _known_candidates(_: Snapshot) -> dict[tuple[str, str, tuple[str, ...]], tuple[str, ...]]:
    return {}


def candidate_ids(use: Use, kb: Snapshot) -> tuple[str, ...]:
    """Shared between the uses of one value, as both they and its candidates may number thousands."""
    types, known = target_types(use, kb), kb.shared(_known_candidates)
    if (key := (use.value, use.resolution.kind, types)) not in known:
        known[key] = tuple(kb.names.reference_to(record, types) for record in use.resolution.records)
    return known[key]


def use_fault(
    rule: Rule,
    use: Use,
    message: str,
    label: str = "",
    help: str = "",
    candidates: Iterable[str] = (),
    *,
    fixable: bool = False,
    command: str = "",
) -> Fault:
    return Fault(
        rule.name,
        use.place,
        use.source.key,
        use.value,
        message,
        label,
        help,
        tuple(candidates),
        fixable,
        severity=use.field.severity if use.field else "",
        command="kbcheck fix-refs" if fixable else command,
    )
