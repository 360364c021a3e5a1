from validator.kb.corpus import Corpus
from validator.kb.facts import FileFacts, stem
from validator.model import ERROR, WARNING, Fault, Place, quote
from validator.rules.base import Rule, Tallies, example


def _check(corpus: Corpus, tallies: Tallies) -> None:
    def id_place(facts: FileFacts) -> Place:
        field = corpus.config.types[facts.type].id_field
        return Place(facts.path, (field,) if field and facts.readable else None)

    first_uses: dict[tuple[str, str], FileFacts] = {}
    across_types = corpus.config.ids_unique_across_types
    paths: dict[str, FileFacts] = {}
    for facts in corpus.records:
        kind, twin = corpus.config.types[facts.type], paths.setdefault(facts.path.casefold(), facts)
        if twin.id != facts.id:
            message = f"this file's name differs from {twin.path} only in case, so macOS and Windows can check out only one"
            related = ((id_place(twin), "the other file"),)
            fault = Fault(
                RULE.name,
                id_place(facts),
                facts.key,
                facts.id,
                message,
                help="rename one",
                related=related,
                severity=WARNING,
            )
            tallies[facts.path].faults.append(fault)
        if not facts.readable and kind.id_field and not kind.id_matches_file and facts.id == stem(facts.path):
            continue  # its id is not known
        first = first_uses.setdefault(("" if across_types else facts.type, facts.id), facts)
        if first is not facts:
            fault = Fault(
                RULE.name,
                id_place(facts),
                facts.key,
                facts.id,
                f"the id {quote(facts.id)} is already used by {first.path}",
                help="delete one of the two, or give it another id",
                related=((id_place(first), "the other use"),),
            )
            tallies[facts.path].faults.append(fault)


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
