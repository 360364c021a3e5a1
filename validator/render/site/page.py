"""What the page of one record or document shows."""

from validator.items import WORKING
from validator.kb.source import Source
from validator.model import FieldPath, Place
from validator.query.site import SiteData
from validator.query.site.pages import ItemPage, Note
from validator.render.site.fields import Fields
from validator.render.site.links import Links
from validator.render.site.texts import Texts
from validator.render.site.writer import Html
from validator.syntax.document import value_at


def _has(source: Source, at: FieldPath) -> bool:
    try:
        value_at(source.record and source.record.value, at)
    except (LookupError, TypeError):
        return False
    return True


def _shown_at(source: Source, place: Place) -> FieldPath | None:
    """Returns where a finding is shown: a missing field's by its parent, and a whole file's at the top."""
    at = place.at if place.span or place.at else ()
    while at and not _has(source, at):
        at = at[:-1]
    return at


class PageOf:
    """The content of one item's page, ready for its template. `notes`, `fields` and `body` are HTML."""

    def __init__(self, entry: ItemPage, data: SiteData, links: Links) -> None:
        item, source = entry.item, data.kb.source(entry.item)
        self.working = links.to_page(item.path + WORKING)
        self.subject = links.to_page(item.subject) if item.is_working else ""
        self.conditions = []
        if item.is_working:
            self.conditions = entry.statements
        elif self.working and not item.is_one_of_many:
            self.conditions = data.entries[item.path + WORKING].statements
        notes: dict[FieldPath | None, list[Note]] = {}
        for note in entry.notes:
            notes.setdefault(_shown_at(source, note.place), []).append(note)

        texts = Texts(entry, data, links, self.conditions)
        self.fields = self.body = ""
        if source.record:
            fields = Fields(entry, data.kb, links, texts, notes)
            fields.write(source.record)
            self.fields = fields.html.done()
        if source.text.strip():
            body = Html()
            texts.write_body(body, source.text, notes.pop(None, []))
            self.body = body.done()
        others = Html()
        others.notes([note for own in notes.values() for note in own])
        self.notes = others.done()
        self.choices = texts.choices
