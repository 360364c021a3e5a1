"""What the `ref-*` rules share: the wording of a target, and the shape of a fault."""

from collections.abc import Iterable

from validator.kb.snapshot import Snapshot
from validator.model import Fault, join_words, with_article
from validator.refs.uses import Use
from validator.rules.base import Rule, example

MI300X = example("accelerators", "amd-instinct-mi300x", "architecture: CDNA3 (gfx942)")


def bottleneck(fields: str) -> dict[str, str]:
    """Returns an example's record with these fields, in which its references stand."""
    return example("flops", "decode", fields)


def target_types(use: Use, kb: Snapshot) -> tuple[str, ...]:
    """Returns the types that a reference may name: those of its field, or else all."""
    return use.field.targets if use.field else kb.names.all_types


def wanted(use: Use) -> str:
    """Returns the words for what a reference should name: `accelerator`, or `record` where nearly any type will do."""
    return join_words(use.field.targets, "or") if use.field and len(use.field.targets) <= 3 else "record"


def an_id(use: Use) -> str:
    """Returns the words for the id that a reference should be, such as `an accelerator id`."""
    return f"{with_article(wanted(use))} id"


class _Candidates:
    """The ids that each broken value may mean. Both its uses and its candidates may number thousands."""

    def __init__(self, kb: Snapshot) -> None:
        self._kb = kb
        self._known: dict[tuple[str, str, tuple[str, ...]], tuple[str, ...]] = {}

    def of(self, use: Use) -> tuple[str, ...]:
        types = target_types(use, self._kb)
        key = (use.value, use.resolution.kind, types)
        if key not in self._known:
            self._known[key] = tuple(
                self._kb.names.reference_to(record, types) for record in use.resolution.records
            )
        return self._known[key]


def candidate_ids(use: Use, kb: Snapshot) -> tuple[str, ...]:
    """Returns the ids of the records that a reference may mean."""
    return kb.shared(_Candidates).of(use)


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
    """Returns a rule's fault at a reference, with its field's own severity if it has one."""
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
