"""A record, a link or a format is checked, or else something fails."""

import pytest

from tests.support import make_link

POSTS = 'preset = "none"\n[types.post]\nfiles = "posts/*.md"\nrefs.see = "post"\n'
MODELS = 'preset = "none"\n[types.model]\nfiles = "m.toml"\nrecords = "models"\nid-field = "name"\n'
OPENINGS = [
    "\n---\nsee: gone\n---\n",
    "\ufeff \r\n\r\n---\r\nsee: gone\r\n---\r\n",
    '\n+++\nsee = "gone"\n+++\n',
    '{\n  "see": "gone",\n  "a": "}"\n}\n',
    '\n{"see": "gone"}\n',
    '---json\n{"see": "gone"}\n---\n',
    '---toml\nsee = "gone"\n---\n',
]


@pytest.fixture
def posts(empty):
    empty.write("kbcheck.toml", POSTS)
    empty.write("posts/a.md", "# Top speed\n")
    return empty


def errors(kb):
    return [found["rule"] for found in kb.findings() if found["severity"] == "error"]


@pytest.mark.parametrize("opening", OPENINGS)
def test_front_matter_is_read_and_edited(posts, opening):
    posts.write("posts/b.md", opening + "Text.\n")
    assert posts.underlined(posts.only()).strip('"') == "gone"
    posts.edit("posts/b.md", "gone", "a")
    assert posts.run("rename", "a", "zed").status == 0
    assert posts.read("posts/b.md") == opening.replace("gone", "zed") + "Text.\n"
    assert posts.run("new", "post", "c").status == 0
    assert posts.rules() == []


@pytest.mark.parametrize(
    "text",
    [
        "<!-- draft -->\n---\nsee: gone\n---\n",
        "--\nsee: gone\n---\n",
        "----\nsee: gone\n----\n",
        "—\nsee: gone\n—\n",
        "title: B\nsee:\n  - gone\n---\nText.",
        '{"see": "gone",}\nText.',
        '{see: "gone"}\nText.',
    ],
)
def test_front_matter_that_no_tool_reads(posts, text):
    posts.write("posts/b.md", text)
    assert errors(posts) == ["file-syntax"]


@pytest.mark.parametrize(
    "text",
    [
        "{{< note >}}",
        "{% include a %}",
        "{#top}",
        "Note: this\n---\n",
        "<!-- a -->\n# B\n\n---\n\nSee: this",
        "-- Anon",
    ],
)
def test_a_page_with_no_front_matter(posts, text):
    posts.write("posts/b.md", text)
    assert posts.rules() == []


@pytest.mark.parametrize(
    ("link", "count"),
    [
        ('{{< relref "a.md" >}}', 0),
        ('{{< ref "/posts/a#top-speed" >}}', 0),
        ('{{% ref path="./a" lang="en" %}}', 0),
        ('{{< ref "/posts" >}}', 0),
        ('{{</* ref "gone" */>}}', 0),
        ("{% link posts/a.md %}", 0),
        ('{{< relref "gone.md" >}}', 1),
        ("{{< relref gone >}}", 1),
        ('{{< relref "a.md#gone" >}}', 1),
        ("{{ site.baseurl }}{% post_url 2020-01-01-gone %}", 1),
    ],
)
def test_a_site_generators_link(posts, link, count):
    posts.write("posts/b.md", f'[It]({link}) and `{{{{< ref "code" >}}}}`')
    assert posts.rules() == ["ref-link"] * count


def test_another_template_is_said(posts):
    posts.write("posts/b.md", "[It]({{ site.baseurl }}/a)")
    assert "a template fills in" in posts.run("check").err


@pytest.mark.parametrize(
    ("path", "count"),
    [
        ("b.mdd", 1),
        ("b.markdown", 1),
        ("b.md.txt", 1),
        ("b", 1),
        ("2026/b.md", 1),
        ("b.md.bak", 0),
        ("b.html", 0),
    ],
)
def test_a_misnamed_page(posts, path, count):
    posts.write(f"posts/{path}", "---\nsee: gone\n---\n")
    assert errors(posts) == ["file-stray"] * count


@pytest.mark.parametrize(
    ("path", "text", "count"),
    [
        ("x/b.tom", "a = 1", 1),
        ("x/b.tml", "# B\n[a]", 1),
        ("x/b", "a = 1", 1),
        ("x/b.py", "a = 1", 0),
        ("x/b.html", "<p>", 0),
        ("notes", "Some words", 0),
    ],
)
def test_a_misnamed_record_at_any_depth(empty, path, text, count):
    empty.write("kbcheck.toml", 'preset = "none"\n[types.t]\nfiles = "r/**/*.toml"')
    empty.write("r/a.toml", "a = 1")
    empty.write(f"r/{path}", text)
    assert errors(empty) == ["file-stray"] * count


@pytest.mark.parametrize(
    ("table", "count"),
    [
        ("[[model]]", 1),
        ("[[Models]]", 1),
        ("[[modles]]", 1),
        ("[model]", 1),
        ("[[makers]]", 0),
        ("[[model_groups]]", 0),
    ],
)
def test_records_under_a_misspelt_key(empty, table, count):
    empty.write("kbcheck.toml", MODELS)
    empty.write("m.toml", f'[[models]]\nname = "a"\n{table}\nname = "b"\n')
    assert errors(empty) == ["file-syntax"] * count


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ('files = "v/*.yaml"\nrecords = "parts"', 'files = "v/*.yaml"', 1),
        ('files = "v/a.yaml"\nrecords = "parts"', 'files = "v/*.yaml"', 1),
        ('files = "v/*.yaml"', 'files = "v/*.yaml"\nrecords = "parts"', 1),
        ('files = "v/*.yaml"', 'files = "v/a.yaml"', 1),
        ('files = "v/*.yaml"\nrecords = "parts"', 'files = "v/*.yaml"\nrecords = "parts"', 1),
        ('files = "v/*.yaml"\nrecords = "parts"', 'files = "v/*.yaml"\nrecords = "kits"', 0),
        ('files = "v/a.yaml"', 'files = "v/*.yaml"', 0),
    ],
)
def test_two_types_that_claim_one_file(empty, first, second, count):
    empty.write("kbcheck.toml", f'preset = "none"\n[types.one]\n{first}\n[types.two]\n{second}')
    empty.write("v/a.yaml", "parts: [{a: 1}]\nkits: [{a: 1}]")
    assert errors(empty) == ["file-stray"] * count


def test_an_open_glob_leaves_pages_to_their_type(posts):
    posts.write("kbcheck.toml", POSTS.replace("[types", '[types.data]\nfiles = "posts/*"\n[types'))
    posts.write("posts/b.md", "---\nsee: gone\n---\n")
    assert errors(posts) == ["ref-dangling"]


def test_checks_in_a_configuration_that_is_not_read(posts):
    posts.write("pyproject.toml", '[tool.kbcheck.types.post]\nunique = "title"')
    assert errors(posts) == ["file-stray"]


@pytest.mark.parametrize("folder", ["schemas", "docs"])
def test_a_folder_behind_a_link(posts, tmp_path, folder):
    (tmp_path / "elsewhere").mkdir()
    make_link(posts.root / folder, tmp_path / "elsewhere")
    assert errors(posts) == ["file-stray"]


@pytest.mark.parametrize(("name", "path"), [("uuid", "posts/b.md"), ("datetime", "schemas/post.schema.json")])
def test_a_later_or_a_misspelt_format(posts, name, path):
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "properties": {"f": {"format": name}}}
    posts.write("schemas/post.schema.json", schema)
    posts.write("posts/b.md", "---\nf: nope\n---\n")
    assert (posts.only()["path"], name in posts.only()["message"].lower()) == (path, True)
    posts.run("baseline")
    assert posts.rules() == []
