"""What `printed` reads at a place in a saved text, in each format."""

import pytest

MARKDOWN = """# Cards

| Part | Memory | Bandwidth (TB/s) | Units |
|---|---|---|---|
| **Q7** | Up to 96 GB HBM3 | 4.8 | 304 (38 each) |
| Q7 Pro | 144 GB HBM3 | 5.6 | 1 or 2 |

## Modules

| Part | Memory |
|---|---|
| Q7 | 192 GB |
"""
HTML = """<!doctype html><html><body><h2>Cards</h2><script>var a = "<td>9</td>";</script>
<table><tr><th rowspan=2>Part<th colspan=2>TFLOPS
<tr><th>FP8<th>BF16
<tr><td>Q7<td>2,000<sup>2</sup><td>1,000
<tr><td>Q9<td colspan=2>750</table>
<p>It draws <b>up to</b>&nbsp;450&nbsp;W under load.</p></body></html>
"""
JSON = '{"layers": 61, "limit": Infinity, "text_config": {"layers": 64, "heads": [8, 16]}, "name": "7B"}'
CSV = 'Model,Latency (ms),Note\r\n"bert, large",12.5,fast\r\ngpt,"1,250",slow\r\n'
PDF_TEXT = "              Q7     Q7 Pro   Q9\nPower (W)     350    450      700\nLinks         12     18\n\f 4 of 9\n"


def read(kb, text, place):
    kb.source("sheet")
    kb.write("data/sources/sheet.json.txt", text)
    return kb.run("calc", f"printed([[sheet]], {place})")


@pytest.mark.parametrize(
    ("text", "place", "value"),
    [
        (MARKDOWN, '"Q7", "Bandwidth (TB/s)"', "4.8 TB/s"),
        (MARKDOWN, '"memory", "cards", "q7"', "96 GB"),
        (MARKDOWN, '"Q7", "Memory", "Modules"', "192 GB"),
        (MARKDOWN, '"Q7", "Units"', "304"),
        (HTML, '"Q7", "BF16"', "1,000"),
        (HTML, '"Q7", "FP8"', "2,000"),
        (HTML, '"Q9", "BF16"', "750"),
        (HTML, '"draws up to {} under load"', "450 W"),
        (JSON, '"layers"', "61"),
        (JSON, '"text_config.layers"', "64"),
        (JSON, '"text_config.heads.1"', "16"),
        (CSV, '"bert, large", "Latency (ms)"', "12.5 ms"),
        (CSV.replace(",", "\t").replace('"1\t250"', "1250"), '"gpt", "Latency (ms)"', "1,250 ms"),
        (PDF_TEXT, '"Power (W) 350 {} 700"', "450"),
        (PDF_TEXT, '"Links 12 {}"', "18"),
    ],
    ids=lambda each: each[:24],
)
def test_a_place_gives_its_figure(empty, text, place, value):
    assert read(empty, text, place).out.startswith(value)


@pytest.mark.parametrize(
    ("text", "place", "said"),
    [
        (MARKDOWN, '"Q7", "Memory"', "add a label"),
        (MARKDOWN, '"Q7", "Bandwith"', "Bandwidth (TB/s)"),
        (MARKDOWN, '"Pro", "Memory"', "Q7 Pro"),
        (MARKDOWN, '"Q7 Pro", "Units"', "more than one number"),
        (JSON, '"heads"', "text_config.heads"),
        (PDF_TEXT, '"Q7 Pro", "Power (W)"', "{}"),
        (PDF_TEXT, '"{} and {}"', "one `{}`"),
        ("Part,Power (W)\nQ7,#DIV/0!\n", '"Q7", "Power (W)"', "no figure"),
        ("Part;Power (W)\nQ7;1,250\n", '"Q7", "Power (W)"', "1,250"),
    ],
    ids=lambda each: each[:24],
)
def test_a_place_that_gives_no_one_figure_says_what_to_write(empty, text, place, said):
    result = read(empty, text, place)
    assert (result.status, said in result.err) == (2, True), result.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_text_reads_the_same_however_it_was_saved(empty, encoding):
    saved = MARKDOWN.replace("\n", "\r\n").encode(encoding)
    assert read(empty, saved, '"Q7", "Bandwidth (TB/s)"').out.startswith("4.8 TB/s")


@pytest.mark.parametrize(
    ("content", "said"), [(b"%PDF-1.7\n\xe2\xe3", "pdftotext"), (b"PK\3\4\0\0", "binary")]
)
def test_a_download_that_is_no_text_is_a_finding(empty, content, said):
    read(empty, content, '"a"')
    finding = empty.only()
    assert (finding["rule"], said in finding["message"] + finding["help"]) == ("file-syntax", True)


def test_a_text_may_be_larger_than_a_record(empty):
    rows = "".join(f"| Part {number} | {number} GB | {'words ' * 20} |\n" for number in range(20_000))
    text = "| Part | Memory | Note |\n|---|---|---|\n" + rows
    assert len(text) > 2 * 2**20
    assert read(empty, text, '"Part 19999", "Memory"').out.startswith("19,999 GB")
