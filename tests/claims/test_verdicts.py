"""The edges of what "holds" means in working and under a stated formula."""

import pytest

from tests.support import verdicts


def worked(kb, inputs, result, equation, hole="{z}"):
    """Returns the verdict on a `result` that an equation gives from inputs named a, b and c."""
    named = dict(zip("abc", inputs, strict=False))
    text = "".join(f"Input {name} is {figure} here.\n" for name, figure in named.items())
    kb.write("docs/a.md", f"{text}It is then {result} in all.\n")
    quotations = "".join(f'"Input {name} is {{{name}}} here"\n' for name in named)
    kb.write("docs/a.md.work", f'{quotations}"is then {hole} in all"\nz = {equation}\n')
    if "working-broken" in kb.rules():
        return "broken"
    (claim,) = kb.claims("docs/a.md")
    return claim["verdict"]


@pytest.mark.parametrize(
    ("inputs", "equation", "right", "wrong"),
    [
        (["512 m"], "4 * a", "2.048 km", "2.048 m"),
        (["48 kg"], "2 * a", "96,000 g", "96 g"),
        (["10 lb"], "a", "4.54 kg", "10 kg"),
        (["26 mm", "33 mm"], "a * b", "858 mm²", "858 cm²"),
        (["100 sq ft"], "a", "9.29 m^2", "30.5 m^2"),
        (["900 mm2"], "sqrt(a)", "3 cm", "3 mm"),
        (["48 V", "32 A"], "a * b", "1.536 kW", "1.536 W"),
        (["32 °C", "20 °C"], "a - b", "21.6 °F", "12 °F"),
        (["4 GHz"], "1 / a", "250 ps", "250 ns"),
        (["512", "24 hours"], "a * b", "12,288 GPU-hours", "12,288 GPU-days"),
        (["64 req/s"], "a", "3,840 requests per minute", "64 requests per minute"),
        (["45%", "40%"], "a - b", "5 percentage points", "12.5 percentage points"),
        (["$32 per million tokens"], "a", "$0.032 per 1,000 tokens", "$32 per 1,000 tokens"),
        (["$0.025 per GB-month", "512 GB", "2 months"], "a * b * c", "$25.60", "$12.80"),
        (["$2/h", "1 month"], "a * b", "$1,440", "$1,344"),
        (["$2/h", "1 month"], "a * b", "$1,460", "$1,488"),
        (["€48"], "2 * a", "96 euros", "£96"),
        (["€4m"], "2 * a", "EUR 8,000,000", "€8"),
        (["8"], "a ^ (1 / 3)", "2", "3"),
        (["1,024"], "mod(a, 10) + round(a / 100) + exp(0)", "15", "14"),
        (["1 s", "2 s", "9 s"], "mean(a, b, c) - median(a, b, c)", "2 s", "4 s"),
        (["4,096 W"], "a * 0.1", "410 W", "420 W"),
    ],
)
def test_units_functions_and_constants(kb, inputs, equation, right, wrong):
    assert worked(kb, inputs, right, equation) == "holds"
    assert worked(kb, inputs, wrong, equation) == "fails"


@pytest.mark.parametrize(
    ("one", "two", "verdict"),
    [
        ("48 kPa", "96 kPa", "holds"),
        ("48 kPa", "96 Pa", "unchecked"),
        ("¥48", "96 yen", "unchecked"),
        ("48 layers", "96 layers", "holds"),
    ],
)
def test_an_unknown_symbol_holds_only_against_itself(kb, one, two, verdict):
    noun = " layers" if "layers" in one else ""
    assert worked(kb, [one.removesuffix(noun)], two, "2 * a", "{z}" + noun) == verdict


@pytest.mark.parametrize(
    ("result", "hole", "verdict"),
    [
        ("96 MB", "{z} MB", "fails"),
        ("96 GB", "{z} GB", "holds"),
        ("96 million GB", "{z} million GB", "fails"),
        ("under 96 GB", "under {z}", "fails"),
        ("under 97 GB", "under {z}", "holds"),
        ("more than 90 GB", "more than {z}", "holds"),
        ("over 90 GB", "{z}", "holds"),
        ("over 90 GB", "over {z}", "fails"),
        ("what adds up to 128 GB", "what adds up to {z}", "fails"),
    ],
)
def test_a_hole_takes_the_words_around_it(kb, result, hole, verdict):
    assert worked(kb, ["48 GB"], result, "2 * a", hole) == verdict


@pytest.mark.parametrize(
    ("result", "verdict"), [("0.204 s", "holds"), ("0.215 s", "unchecked"), ("0.31 s", "fails")]
)
def test_rounding_makes_up_five_percent_at_most(kb, result, verdict):
    assert worked(kb, ["5.2 s", "5.0 s"], result, "a - b") == verdict


def test_rounded_operands_confirm_no_digits_that_differ_from_an_exact_result(kb):
    assert worked(kb, ["46 TB/s"], "185 TB/s", "4 * a") == "unchecked"


@pytest.mark.parametrize("letters", ["*s*b", " * m", "*V"])
def test_a_letter_of_a_formula_is_no_unit(kb, letters):
    assert worked(kb, ["17"], f"34{letters}", "2 * a", "{z}" + letters) == "holds"


def test_a_wrong_sign_never_holds(kb):
    assert worked(kb, ["5.01 s", "5.0 s"], "-0.01 s", "a - b") == "unchecked"


@pytest.mark.parametrize("equation", ["z", "a * 0 + 96 GB", "a / a * 96 GB", "max(96 GB, a - a)"])
def test_an_equation_must_vouch_for_something(kb, equation):
    assert worked(kb, ["48 GB"], "96 GB", equation) == "broken"


def test_an_exact_multiple_of_1024_pins_the_reading(kb):
    kb.write("docs/a.md", "A window of 8K tokens, or 8,192, at 262,144 B/token fills 1.953 GiB.\n")
    working = '"of {ctx}, or {exact}, at {each} fills {size}"\nctx = exact\nsize = ctx * each\n'
    kb.write("docs/a.md.work", working)
    assert "comes to 2 GiB" in kb.only()["message"]


def test_working_removes_no_check_and_doubles_no_finding(kb):
    kb.write("docs/a.md", "So 4 x 48 GB = 384 GB.\n")
    kb.write("docs/a.md.work", '"x {card} = {all}"\nall = 8 * card\n')
    assert kb.rules() == ["claim-equation"]
    kb.edit("docs/a.md.work", "8 *", "4 *")
    assert kb.rules() == ["claim-working"]


def test_the_reader_does_not_guess_what_two_temperatures_mean():
    assert verdicts("It runs 2 x 10 °C = 36 °F.") == verdicts("It runs 2 x 10 °C = 68 °F.") == ["unchecked"]


@pytest.mark.parametrize(
    ("headers", "formula", "right", "wrong"),
    [
        ("Month | Year", "[Month] * 12", "10 | 120", "10 | 10"),
        ("Months | Years", "[Months]", "24 | 2", "24 | 24"),
        ("Params (B) | Size (GB)", "[Params] * 2", "70 | 140", "70 | 70"),
        ("Time (us) | Tokens per second", "1 / [Time]", "512 | 1,953", "512 | 1.953"),
    ],
)
def test_a_header_is_a_unit_only_if_it_can_be_nothing_else(kb, headers, formula, right, wrong):
    target = headers.partition(" | ")[2]
    table = f"| Plan | {headers} |\n|---|---|---|\n| a | {right} |\n| b | {wrong} |\n"
    kb.write("docs/a.md", f"<!-- kbcheck: [{target}] = {formula} -->\n\n{table}")
    assert [claim["verdict"] for claim in kb.claims("docs/a.md")] == ["holds", "fails"]


def test_a_stated_formula_fails_the_gate_unless_its_severity_is_set(kb):
    kb.write(
        "docs/a.md", "<!-- kbcheck: [B] = [A] * 2 -->\n\n| Row | A | B |\n|---|---|---|\n| a | 3 | 7 |\n"
    )
    kb.write("kbcheck.toml", "")
    assert (kb.only()["rule"], kb.only()["severity"]) == ("claim-fact", "error")
    kb.git("init", "-q")
    kb.commit()
    kb.write("kbcheck.toml", '[severity]\nclaim-fact = "warning"\n')
    assert kb.only()["severity"] == "warning"
    assert "`claim-fact` goes from error to warning" in kb.run("check", "--since", "HEAD").out


@pytest.mark.parametrize("text", ["72B", "72 billion", "72", "7.2e10"])
def test_a_figure_is_scaled_once(kb, text):
    assert kb.run("calc", f"figure('{text}', 'billion') == 72e9").out.startswith("true")
