from validator.kb.corpus import Corpus
from validator.kb.facts import Item, stem
from validator.model import ERROR, WARNING, Fault, quote
from validator.rules.base import Rule, Tallies, example


def _fault(facts: Item, other: Item, message: str, help: str, note: str) -> Fault:
    return Fault(
        RULE.name, facts.home, facts.key, facts.id, message, help=help, related=((other.home, note),)
    )


def _check(corpus: Corpus, tallies: Tallies) -> None:
    first_uses: dict[tuple[str, str], Item] = {}
    across_types = corpus.config.ids_unique_across_types
    paths: dict[str, Item] = {}
    for facts in corpus.records:
        kind, twin = corpus.config.types[facts.type], paths.setdefault(facts.path.casefold(), facts)
        if twin.id != facts.id and twin.path != facts.path:
            message = f"this file's name differs from {twin.path} only in case, so macOS and Windows can check out only one"
            fault = _fault(facts, twin, message, "rename one", "the other file")
            tallies[facts.address].faults.append(fault._replace(severity=WARNING))
        if not facts.id or (not facts.readable and kind.id_is_field and facts.id == stem(facts.path)):
            continue  # its id is not known
        first = first_uses.setdefault(("" if across_types else facts.type, facts.id), facts)
        if first is not facts:
            where = "earlier in this file" if first.path == facts.path else f"by {first.path}"
            message, help = (
                f"the id {quote(facts.id)} is already used {where}",
                "delete one of the two, or give it another id",
            )
            tallies[facts.address].faults.append(_fault(facts, first, message, help, "the other use"))


RULE = Rule(
    "id-duplicate",
    ERROR,
    "Two records have one id.",
    "A reference to the id could mean either. Ids are unique within a type, and under the `inference` "
    "preset across all types.",
    failing=example("engines", "triton") | example("compilers", "triton"),
    passing=example("engines", "triton-server") | example("compilers", "triton"),
    check_corpus=_check,
    is_shared=True,
    rank=lambda _: None,
)
