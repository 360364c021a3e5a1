"""A small knowledge base of kilns and offers, for the tests of views."""

from tests.support import KnowledgeBase

PAGE = "docs/a.md"
CONFIG = """preset = "none"
[types.kiln]
files = "kilns/*.json"
id-field = "id"
name-fields = ["name"]
[types.offer]
files = "offers/*.json"
id-field = "id"
refs.kiln = "kiln"
units.price = "USD"
"""


class Kilns(KnowledgeBase):
    def __init__(self, root):
        super().__init__(root)
        self.write("kbcheck.toml", CONFIG)

    def kiln(self, record_id, **fields):
        self.write(f"kilns/{record_id}.json", {"id": record_id, **fields})

    def offer(self, record_id, kiln, price):
        self.write(f"offers/{record_id}.json", {"id": record_id, "kiln": kiln, "price": price})

    def view(self, statements, header, *rows):
        rule = "|" + "---|" * (header.count("|") - 1)
        self.write(PAGE, "\n".join([f"<!-- kbcheck: {statements} -->", "", header, rule, *rows, ""]))

    def refreshed(self):
        """Refreshes, makes sure that all then holds and stays, and returns the rows."""
        result = self.run("refresh")
        assert result.status == 0, result
        text = self.read(PAGE)
        assert self.findings("--select", "view") == []
        assert self.run("refresh").status == 0 and self.read(PAGE) == text
        lines = text.partition("-->")[2].strip().splitlines()
        return lines[2:] if lines and lines[0].startswith("|") else lines

    def start(self):
        self.git("init", "-q", "-b", "main")
        self.commit()
