"""Works out the stages of one stored file that the cache lacks. It may run in a worker."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from validator.engine.analyse import Analyser
from validator.items import Stage
from validator.kb.inheritance import Ancestry, Lineage
from validator.kb.letters import letters_of_file
from validator.kb.source_file import SourceFile
from validator.model import KbcheckError
from validator.rules.base import crash_message
from validator.syntax.encoding import decode_lossy
from validator.syntax.errors import MAX_FILE_BYTES, ReadError
from validator.syntax.formats import format_of
from validator.workspace.tree import Tree, digest_of

_SECONDS_FOR_PROSE, _SECONDS_FOR_LETTERS = 0.0008, 0.00003
_SAMPLE_SIZE = 100


class Job(NamedTuple):
    """The stages to work out for one file. `lineages` are those of the file's heirs, once they are known."""

    path: str
    type: str
    stages: Sequence[Stage]
    lineages: Mapping[str, Lineage]

    @property
    def seconds(self) -> float:
        """Roughly how long it takes."""
        if list(self.stages) == [Stage.LETTERS]:
            return _SECONDS_FOR_LETTERS
        parsing = format_of(self.path).seconds_a_file
        return parsing + _SECONDS_FOR_PROSE if Stage.NUMBERS in self.stages else parsing


class Done(NamedTuple):
    """A row for each stage of a job. `digest` is "" if they must not be cached."""

    rows: list[Any]
    digest: str
    crash: str = ""


def _row(analyser: Analyser, file: SourceFile, stage: Stage, digest: str) -> Any:
    if stage is Stage.NAMES:
        return analyser.names(file, digest)
    if stage is Stage.LETTERS:
        return letters_of_file(file.path, file.text)
    if stage is Stage.TIES:
        return analyser.ties(file)
    return analyser.facts(file) if stage is Stage.FACTS else analyser.numbers(file)


def _blank_row(analyser: Analyser, file: SourceFile, stage: Stage) -> Any:
    return {} if stage in (Stage.FACTS, Stage.NUMBERS) else _row(analyser, file, stage, "")


def do_job(tree: Tree, analyser: Analyser, job: Job, load: Callable[[str], dict[str, Any]]) -> Done:
    """Reads and analyses one file. A crash is returned, so that it hides the findings of no other file."""
    try:
        content = tree.read(job.path)
    except ReadError as error:
        file = analyser.open(job.path, job.type, error)
        return Done([_row(analyser, file, stage, "") for stage in job.stages], "")
    if list(job.stages) == [Stage.LETTERS]:
        return Done([letters_of_file(job.path, decode_lossy(content))], "")  # that needs no parsing
    digest = tree.known_digest(job.path) or (digest_of(content) if len(content) <= MAX_FILE_BYTES else "")
    try:
        file = analyser.open(job.path, job.type, content, Ancestry(job.lineages, load))
        return Done([_row(analyser, file, stage, digest) for stage in job.stages], digest)
    except KbcheckError:
        raise
    except Exception as error:
        blank = analyser.open(job.path, job.type, ReadError(""))
        return Done(
            [_blank_row(analyser, blank, stage) for stage in job.stages], "", crash_message(job.path, error)
        )


def seconds_for(jobs: Sequence[Job]) -> float:
    """Returns roughly how long some jobs take, going by an even sample of them."""
    sample = jobs[:: len(jobs) // _SAMPLE_SIZE + 1]
    return sum(job.seconds for job in sample) * len(jobs) / len(sample) if sample else 0
