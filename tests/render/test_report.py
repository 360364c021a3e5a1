"""The browsable report: its folder, and its pages in a real browser."""

import re
import shutil

import pytest

from tests.claims.test_working import COST, PART, with_cost
from tests.support import PROJECT, make_link

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script>{{ 7 * 7 }}'
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKDOWN = f"""# Title

Some *slanted* and **bold** words, [a page](a.md), [the web](https://example.com/a), [a script](javascript:alert(1)),
![a chart](https://example.com/a.png) and [[amd-instinct-mi300x|the card]]. It is 2*8*128 at ~3 or ~4 &amp; more.

> Quoted.

3. third
   - inner, so 2 x 4 GB = 11 GB
   - other

```sh
run `this`
```

<div onclick="document.title=1">{HOSTILE}</div>
"""


@pytest.fixture
def cost(empty):
    with_cost(empty)
    empty.flop(
        "other", name=HOSTILE, notes=f"{HOSTILE} So 2 x 4 GB = 10 GB, [[{HOSTILE}]].", sources=[HOSTILE]
    )
    empty.write(
        "docs/a.md",
        f"# {HOSTILE}\n\n| Part | Bandwidth |\n|---|---|\n| [[amd-instinct-mi300x]] | 5.3 TB/s |\n",
    )
    empty.git("init", "-q")
    empty.commit()
    return empty


def pages(kb):
    return {
        re.sub(r"-\w{12}\.html", "", page.name): page for page in (kb.root / "kbcheck-report/pages").iterdir()
    }


def test_only_its_own_folder_and_files_are_replaced(cost):
    cost.write("mine/index.html", "mine")
    make_link(cost.root / "link", "mine")
    assert [cost.run("report", "--output", name).status for name in ("mine", "link", COST, ".")] == [2] * 4
    assert (cost.read("mine/index.html"), cost.run("report").status) == ("mine", 0)
    cost.write("kbcheck-report/notes.txt", "mine")
    (cost.root / "docs/a.md").unlink()
    assert (cost.run("report").status, cost.read("kbcheck-report/notes.txt")) == (0, "mine")
    assert ("docs-a-md" in pages(cost), "kbcheck-report" in cost.git("status", "--short")) == (False, False)


@pytest.mark.parametrize("options", [(), ("--since", "HEAD")])
def test_every_link_leads_somewhere(cost, options):
    cost.edit(PART, "5300", "5200")
    cost.write("docs/b.md", MARKDOWN)
    cost.write("data/flops/broken.json", '{"a": 1,,}')
    cost.write("data/stray/a.json", "{}")
    assert cost.run("report", *options).status == 0
    for page in (cost.root / "kbcheck-report").rglob("*.html"):
        for target, anchor in re.findall(
            r'<[^<>]* (?:href|src)="(?!data:|https?:)([^"#]*)#?([^"]*)"', page.read_text("utf-8")
        ):
            text = (page.parent / (target or page.name)).read_text("utf-8")
            assert not anchor or text.count(f'id="{anchor}"') == 1


def test_a_change_has_only_what_it_reaches(cost):
    cost.edit(PART, "5300", "5200")
    cost.edit(COST, "60%", "65%")
    cost.run("report", "--since", "HEAD")
    found = pages(cost)
    assert {"accelerators-amd-instinct-mi300x", "docs-a-md", "flops-decode-cost"} <= set(found)
    assert "flops-other" not in found
    assert "<del>5300</del>" in found["accelerators-amd-instinct-mi300x"].read_text("utf-8")
    assert "<del>60%</del>" in found["flops-decode-cost"].read_text("utf-8")
    assert re.search(r"5300 GB/s.*5200 GB/s", cost.read("kbcheck-report/index.html"), re.DOTALL)


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("the report was NOT tested in a browser: install chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=_QUIET)


@pytest.fixture
def tab(browser, cost):
    cost.run("report")
    page, trouble = browser.new_page(), []
    page.on(
        "request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url)
    )
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.goto((cost.root / "kbcheck-report/index.html").as_uri())
    yield page
    page.close()
    assert trouble == []


def test_files_are_sorted_and_filtered(tab):
    names = tab.locator("#files tbody tr:visible td:first-child")
    assert names.first.inner_text() == "data/flops/other.json"
    tab.get_by_role("button", name="computed").press("Enter")
    assert names.first.inner_text() == COST
    tab.get_by_label("Filter").fill("a.MD")
    assert names.all_inner_texts() == ["docs/a.md"]


def test_the_address_keeps_the_order_and_the_filter(tab):
    names = tab.locator("#files tbody tr:visible td:first-child")
    for _ in range(2):
        tab.locator("#files th button").first.click()
    tab.get_by_label("Filter").fill("flops")
    shown = names.all_inner_texts()
    assert shown == ["data/flops/other.json", COST]
    tab.get_by_role("link", name=COST).click()
    tab.go_back()
    assert names.all_inner_texts() == shown
    tab.reload()
    assert (names.all_inner_texts(), tab.get_by_label("Filter").input_value()) == (shown, "flops")


def test_a_record_is_found_by_its_name(tab, cost):
    cost.flop("plain", name="Long Context Attention")
    cost.run("report")
    tab.reload()
    tab.get_by_label("Filter").fill("context long")
    assert tab.locator("#files tbody tr:visible td:first-child").all_inner_texts() == [
        "data/flops/plain.json"
    ]


def test_a_long_list_leads_to_all_that_it_leaves_out(tab, cost):
    for number in range(15):
        cost.flop(f"many-{number}", sources=["lost"], notes="See [[amd-instinct-mi300x]].")
    cost.run("report")
    tab.reload()
    tab.locator(".causes summary", has_text="lost").click()
    tab.get_by_role("button", name="Show all its files").click()
    assert tab.locator("#files tbody tr:visible").count() == 15
    tab.goto(pages(cost)["accelerators-amd-instinct-mi300x"].as_uri())
    tab.locator(".neighbours svg a", has_text="more").click()
    tab.locator("#all-neighbours").wait_for()
    assert tab.locator("#all-neighbours a:visible", has_text="many-").count() == 15


def test_shift_and_tab_return_to_the_figure(tab):
    tab.get_by_role("link", name=COST).press("Enter")
    tab.locator("main").get_by_role("link", name="~44 ms").press("Enter")
    for key in ("Shift+Tab", "Escape"):
        tab.keyboard.press(key)
        assert tab.evaluate("document.activeElement.textContent") == "~44 ms"


def test_a_chain_is_followed_by_keyboard(tab):
    tab.get_by_role("link", name=COST).press("Enter")
    tab.locator("main").get_by_role("link", name="~44 ms").press("Enter")
    about = tab.locator(".choice:visible")
    assert ("`" not in about.inner_text(), "22.7 tok/s" in about.inner_text()) == (True, True)
    tab.keyboard.press("Escape")
    assert (about.count(), tab.evaluate("document.activeElement.textContent")) == (0, "~44 ms")
    tab.keyboard.press("Enter")
    about.get_by_role("link", name="peak is").press("Enter")
    about.get_by_role("link", name="memory_bandwidth_gbps = ").press("Enter")
    tab.wait_for_url("**/accelerators-*")
    assert ("5300" in about.inner_text(), "docs/a.md" in about.inner_text()) == (True, True)


def test_states_differ_by_more_than_colour(tab):
    looks = tab.locator(".totals .figure").evaluate_all(
        "all => all.map(each => [getComputedStyle(each).textDecorationStyle, getComputedStyle(each, '::after').content])"
    )
    assert len({mark for _, mark in looks}) == len(looks) == 8
    assert len({line for line, _ in looks}) == 5


def test_text_stays_text_and_fits_a_phone_in_light_and_dark(tab, cost):
    tab.set_viewport_size({"width": 360, "height": 700})
    for page in (cost.root / "kbcheck-report").rglob("*.html"):
        tab.goto(page.as_uri())
        assert (tab.title() != "1", tab.locator("img, body script").count()) == (True, 0)
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
    tab.goto(pages(cost)["flops-other"].as_uri())
    assert (tab.locator("h1").inner_text(), tab.locator(".neighbours .broken").count()) == (HOSTILE, 1)
    assert "not 10 GB" in tab.locator("dt:text-is('notes') + dd .note").inner_text()
    colours = set()
    for scheme in ("light", "dark"):
        tab.emulate_media(color_scheme=scheme)
        colours.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def visit(tab, kb, name, *options):
    assert kb.run("report", *options).status == 0
    page = kb.root / "kbcheck-report/index.html" if name == "index" else pages(kb)[name]
    tab.goto(page.as_uri())


@pytest.fixture
def example(tab, cost):
    shutil.rmtree(cost.root / "data")
    shutil.rmtree(cost.root / "docs")
    shutil.copytree(PROJECT / "docs/example", cost.root, dirs_exist_ok=True)
    cost.commit()
    return cost


def test_markdown_is_rendered_and_nothing_is_run_or_loaded(tab, cost):
    cost.write("docs/b.md", MARKDOWN)
    visit(tab, cost, "docs-b-md")
    article = tab.locator("article")
    shown = [
        article.locator(tag).first.inner_text().strip() for tag in ("h2", "em", "strong", "blockquote", "pre")
    ]
    assert shown == ["Title", "slanted", "bold", "Quoted.", "run `this`"]
    assert article.locator("p a:not(.figure)").all_inner_texts() == ["a page", "the web", "the card"]
    assert "2*8*128 at ~3 or ~4 & more" in article.inner_text()
    assert (HOSTILE in article.inner_text(), article.locator("img, script, [onclick]").count()) == (True, 0)
    assert "not 11 GB" in article.locator("ol[start='3'] ul li:first-child .note").inner_text()
    article.get_by_role("link", name="a page").click()
    tab.wait_for_url("**/docs-a-md-*")


def test_a_wide_table_is_whole_on_a_wide_screen(tab, cost):
    cells = "| " + " | ".join(["1,000 GB"] * 13) + " |\n"
    cost.write("docs/b.md", "|" + " Column |" * 13 + "\n" + "|---" * 13 + "|\n" + cells)
    tab.set_viewport_size({"width": 1920, "height": 1000})
    visit(tab, cost, "docs-b-md")
    assert tab.locator("article .scroll").evaluate("box => box.scrollWidth <= box.clientWidth")


def test_a_finding_stands_at_its_row_and_a_repeated_one_is_said_once(tab, cost):
    rows = [
        {"precision": each, "tflops": 100, "dense": True, "source_id": "lost"}
        for each in ("fp8", "int8", "fp4")
    ]
    cost.accelerator("card", flops=[row | {"basis": "vendor-docs"} for row in rows])
    visit(tab, cost, "index")
    tab.locator(".causes summary", has_text="lost").click()
    tab.locator(".causes details[open] li a").last.click()
    tab.wait_for_url("**/accelerators-card-*")
    assert tab.locator("tr.has-finding").count() == 3
    assert "It recurs in 2 more" in tab.locator(".findings .note:visible").first.inner_text()
    assert tab.locator(".findings .note:visible").count() == 2
    assert "fp4" in tab.locator("tr:has(+ tr :target)").inner_text()


def test_rows_are_matched_by_what_they_hold(tab, cost):
    rows = [
        {"precision": name, "tflops": rate, "dense": True, "basis": "vendor-docs"}
        for name, rate in (("fp4", 800), ("fp8", 400), ("bf16", 200), ("tf32", 100), ("fp64", 50))
    ]
    cost.accelerator("card", process_nm=4, flops=rows[1:])
    cost.commit()
    rows[2]["tflops"] = 210
    cost.accelerator("card", flops=rows[:-1])
    assert cost.run("rename", "decode-cost", "token-cost").status == 0
    (cost.root / "docs/a.md").unlink()
    visit(tab, cost, "accelerators-card", "--since", "HEAD")
    assert [tab.locator(f"tr.{kind} td").first.inner_text() for kind in ("added", "removed")] == [
        "fp4",
        "fp64",
    ]
    assert tab.locator("tr:not(.removed) del").all_inner_texts() == ["200"]
    assert (tab.locator("dt.removed").inner_text(), tab.locator(".added").count()) == ("process_nm", 1)
    tab.locator(".masthead a").click()
    tab.wait_for_url("**/index.html")
    edits = tab.locator(".edits li").all_inner_texts()
    assert {"renamed flops/decode-cost → flops/token-cost", "removed docs/a.md"} <= set(edits)


@pytest.mark.parametrize(("rate", "outdated"), [("5200", 6), ("5290", 5)])
def test_one_list_has_all_that_a_change_reaches(tab, example, rate, outdated):
    example.edit("data/accelerators/amd-instinct-mi300x.yaml", "5300", rate)
    assert example.run("fix-figures", "--diff").out
    visit(tab, example, "index", "--since", "HEAD")
    reached = tab.locator("#reached tbody td:first-child")
    assert sorted(reached.all_inner_texts()) == [
        "$29.35",
        "22.7 tok/s",
        "36.2 ms",
        "44.0 ms",
        "5.3 TB/s",
        "5.3 TB/s",
    ]
    assert tab.locator("#reached .outdated").count() == outdated
    reached.get_by_role("link", name="$29.35").click()
    tab.wait_for_url("**/docs-hardware-md-*")
    assert "it would be $29." in tab.locator(".choice:visible").inner_text()
    assert tab.locator("article .outdated + ins").count() == outdated


def test_a_stale_cell_with_no_unit_can_be_chosen(tab, cost):
    cost.write("docs/b.md", "| Part | GB/s |\n|---|---|\n| [[amd-instinct-mi300x]] | 5300 |\n")
    cost.commit()
    cost.edit(PART, "5300", "5290")
    visit(tab, cost, "docs-b-md", "--since", "HEAD")
    tab.locator("td a.figure.wrong").click()
    assert "it would be 5290" in tab.locator(".choice:visible").inner_text()


def test_sources_conditions_views_and_waivers_are_shown(tab, example):
    example.run("waive", "data/flops/mi300x-fabric.yaml:12", "--reason", "the vendor says so")
    visit(tab, example, "accelerators-acme-q7")
    tab.locator("a.figure.printed").click()
    assert tab.locator(".choice:visible .source").inner_text() == "| Q7 | 96 GB | 450 |"
    assert tab.locator(".choice:visible mark").inner_text() == "450"
    visit(tab, example, "docs-power-md")
    assert "daily <= budget is true" in tab.locator("main .conditions .holds").inner_text()
    visit(tab, example, "docs-ranking-md")
    assert "the right 2 rows" in tab.locator(".view.holds summary").inner_text()
    for name, where in (("flops-mi300x-fabric", ".note.waived"), ("index", ".waivers")):
        visit(tab, example, name)
        assert "the vendor says so" in tab.locator(where).text_content()


def test_all_that_depend_on_a_field_are_listed(tab, cost):
    cost.write("docs/b.md", "The MI300X has 5.3 TB/s of memory bandwidth.\n\n" * 60)
    visit(tab, cost, "accelerators-amd-instinct-mi300x")
    tab.locator("main").get_by_role("link", name="5300").click()
    tab.locator(".choice:visible summary").click()
    assert tab.locator(".choice:visible li:visible", has_text="docs/b.md").count() == 60


def test_a_report_from_the_cache_is_the_same(example):
    reports = []
    for options in ((), (), ("--no-cache",)):
        example.run("report", *options)
        reports.append(example.snapshot())
    assert reports[0] == reports[1] == reports[2]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("It has 80 GB.", "It has 1 TB.", "It has 80 GB 1 TB."),
        ("It has 80 GB.", "It has 80 MB.", "It has 80 GB 80 MB."),
        ("It moves -5% now.", "It moves 7% now.", "It moves -5% 7% now."),
        (
            "See [it](https://example.com/2401.5) now.",
            "See [it](https://example.com/2502.5) now.",
            "See it now.",
        ),
        ("2. two", "1. two", "two"),
    ],
)
def test_an_edited_figure_is_shown_whole_beside_the_old_one(tab, cost, old, new, shown):
    cost.write("docs/b.md", old + "\n")
    cost.commit()
    cost.write("docs/b.md", new + "\n")
    visit(tab, cost, "docs-b-md", "--since", "HEAD")
    assert tab.locator("article").inner_text().strip() == shown


@pytest.mark.parametrize(
    "written", ["[80](https://example.com/s) GB", "*80* GB", "> It has 80\n> GB", "80&nbsp;GB"]
)
def test_no_markup_is_left_inside_a_figure(tab, cost, written):
    cost.write("docs/b.md", written + "\n")
    visit(tab, cost, "docs-b-md")
    assert tab.locator("article .figure").all_inner_texts() == ["80 GB"]


def test_no_text_is_lost(tab, cost):
    notes = "Call `f` with **care** in __init__.py, under C:\\d\\*.bin.\n# of devices is unknown"
    cost.flop("plain", notes=notes)
    visit(tab, cost, "flops-plain")
    shown = tab.locator("dt:text-is('notes') + dd").inner_text()
    assert shown.split() == notes.replace("`", "").replace("**", "").split()
    table = "| A | B |\n|---|---|\n| x | y | surplus |\n"
    cost.write("docs/b.md", f"---\ntitle: T\n---\n\n0. zero\n\n[Mail](mailto:a@example.com)\n\n{table}")
    visit(tab, cost, "docs-b-md")
    assert tab.locator("article pre").inner_text() == "---\ntitle: T\n---"
    assert tab.locator("article ol").get_attribute("start") == "0"
    assert all(each in tab.locator("article").inner_text() for each in ("a@example.com", "surplus"))


def test_what_rests_on_a_deleted_record_or_a_reordered_list_is_reached(tab, cost):
    cost.accelerator("one", vram_gb=40, shape=[128, 4096], form_factors=["pcie", "sxm"])
    cost.accelerator("two", vram_gb=45)
    cost.write("docs/b.md", "Both hold 85 GB, in 128 rows.\n")
    working = "total = [[one]].vram_gb + [[two]].vram_gb\nrows = min([[one]].shape[0], 128)\n"
    cost.write("docs/b.md.work", '"hold {total}, in {rows} rows"\n' + working)
    cost.commit()
    cost.accelerator("one", vram_gb=40, shape=[4096, 128], form_factors=["sxm", "pcie"])
    (cost.root / "data/accelerators/two.json").unlink()
    visit(tab, cost, "index", "--since", "HEAD")
    assert tab.locator("#reached tbody td:first-child").all_inner_texts() == ["85 GB", "128"]
    visit(tab, cost, "accelerators-one", "--since", "HEAD")
    assert tab.locator("main summary").all_inner_texts() == ["The order has changed"]
