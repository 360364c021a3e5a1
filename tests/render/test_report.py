"""The browsable report: its folder, and its pages in a real browser."""

import re
import shutil

import pytest

from tests.claims.test_working import COST, PART, with_cost
from tests.support import make_link

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script>{{ 7 * 7 }}'
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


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


def test_every_link_leads_somewhere(cost):
    cost.write("data/flops/broken.json", '{"a": 1,,}')
    cost.write("data/stray/a.json", "{}")
    cost.run("report")
    for page in (cost.root / "kbcheck-report").rglob("*.html"):
        for target, anchor in re.findall(
            r'<[^<>]* (?:href|src)="(?!data:)([^"#]*)#?([^"]*)"', page.read_text("utf-8")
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
    assert "<del>60</del>" in found["flops-decode-cost"].read_text("utf-8")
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
