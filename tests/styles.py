"""Strategies that write one record in the many styles that people use."""

import json

from hypothesis import strategies as st

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be")


@st.composite
def json_text(draw, fields):
    indent = draw(st.sampled_from([None, 0, 1, 2, 4, "\t"]))
    separators = draw(st.sampled_from([None, (",", ":"), (" , ", " : ")]))
    return json.dumps(fields, indent=indent, separators=separators, ensure_ascii=draw(st.booleans())), []


@st.composite
def yaml_text(draw, fields):
    """The text, and the comments in it."""
    comments = []

    def comment():
        if draw(st.integers(0, 3)):
            return ""
        comments.append(f"# note {len(comments)}, é]")
        return "  " + comments[-1]

    def scalar(value):
        return draw(st.sampled_from(["{}", "'{}'", '"{}"'])).format(value)

    lines = [draw(st.sampled_from(["---", "%YAML 1.2\n---"]))] if draw(st.booleans()) else []
    for key, value in fields.items():
        if not isinstance(value, list):
            lines.append(f"{key}: {scalar(value)}{comment()}")
            continue
        style, pad = draw(st.sampled_from(["flow", "block", "tall"])), " " * draw(st.sampled_from([0, 2, 4]))
        if style == "flow" or not value:
            gap, comma = draw(st.sampled_from(["", " "])), draw(st.sampled_from([",", ", "]))
            lines.append(f"{key}: [{gap}{comma.join(map(scalar, value))}{gap}]{comment()}")
        elif style == "block":
            lines += [f"{key}:{comment()}", *(f"{pad}- {scalar(item)}{comment()}" for item in value)]
        else:
            commas = [","] * (len(value) - 1) + [draw(st.sampled_from(["", ","]))]
            items = [
                f"  {pad}{scalar(item)}{comma}{comment()}" for item, comma in zip(value, commas, strict=True)
            ]
            lines += [f"{key}: [{comment()}", *items, f" ]{comment()}"]
        lines += filter(None, [comment()])
    return "\n".join(lines + ["..."] * draw(st.integers(0, 1))), comments


@st.composite
def saved_record(draw, fields):
    """The suffix, the text, its encoding, and its comments."""
    suffix = draw(st.sampled_from(["json", "yaml"]))
    text, comments = draw((json_text if suffix == "json" else yaml_text)(fields))
    text = (text + draw(st.sampled_from(["", "\n"]))).replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return suffix, text, draw(st.sampled_from(ENCODINGS)), comments
