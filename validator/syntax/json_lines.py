"""JSON Lines, as a format of records: a list with one item on each line."""

import re
from typing import Any

from validator.syntax import json_reader
from validator.syntax.errors import Limits, ReadError
from validator.syntax.json_format import Json
from validator.syntax.nodes import LINES, SEQUENCE, Node

_FILLED_LINE = re.compile(r"[^ \t\r\n][^\r\n]*+")


class JsonLines(Json):
    """Reads and writes JSON Lines. Empty lines are passed over."""

    def load(self, text: str, limits: Limits) -> Any:
        """Returns the value of each line."""
        values = []
        for line in _FILLED_LINE.finditer(text):
            try:
                values.append(json_reader.load(line[0], limits))
            except ReadError as error:
                message = error.message.replace("the file", "this line")
                help = "keep each record on a line of its own" if message != error.message else error.help
                raise type(error)(
                    message, line.start() + error.start, line.start() + error.end, help
                ) from None
        return values

    def outline(self, text: str, limits: Limits) -> Node:
        """Returns a node for the whole file, with that of each line."""
        root = Node(SEQUENCE, LINES, 0, len(text))
        lines = _FILLED_LINE.finditer(text)
        root.children.update(enumerate(json_reader.outline(text, line.start()) for line in lines))
        return root
