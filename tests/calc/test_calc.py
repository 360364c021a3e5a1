from fractions import Fraction

import pint
import pytest

from validator.calc.evaluate import evaluate
from validator.calc.functions import FORMULAS
from validator.calc.units import find_unit
from validator.calc.values import Scope
from validator.presets import functions  # noqa: F401 - importing it adds the formulas


def calc(text, unit=""):
    value = evaluate(text, Scope())
    scale = find_unit(unit) if unit else None
    assert value.is_comparable(scale.dimension if scale else 0)
    return value.value / (scale.scale if scale else 1)


@pytest.fixture(scope="module")
def oracle():
    return pint.UnitRegistry(non_int_type=Fraction)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        *[
            (pair, pair)
            for pair in (
                "GiB MB",
                "TB GiB",
                "kB KiB",
                "kWh MJ",
                "kW mW",
                "GHz MHz",
                "h ms",
                "day min",
                "us ns",
                "TB/s GiB/s",
            )
        ],
        *[
            ("Gb/s GB/s", "Gbit/s GB/s"),
            ("Tbps MBps", "Tbit/s MB/s"),
            ("GT/s MHz", "GHz MHz"),
            ("Mb B", "Mbit B"),
            ("J/s W", "J/s W"),
        ],
    ],
)
def test_conversions_agree_with_pint(oracle, ours, theirs):
    (source, target), (pint_source, pint_target) = ours.split(), theirs.split()
    assert float(calc(f"37 {source}", target)) == pytest.approx(
        float(oracle.Quantity(37, pint_source).to(pint_target).magnitude), rel=1e-12
    )


# Each value was worked out by hand from the formula's description.
WORKED = [
    ("memory_bandwidth(8192 bit, 5.2 Gb/s)", "GB/s", "5324.8"),
    ("memory_bandwidth(384, 21 GT/s)", "GB/s", "1008"),
    ("link_aggregate(7, 64 GB/s)", "GB/s", "448"),
    ("link_aggregate_bidirectional(7, 76.8 GB/s)", "GB/s", "1075.2"),
    ("mesh_links_per_device(8)", "", "7"),
    ("mesh_links(8)", "", "28"),
    ("fat_tree_bisection(1024, 400 Gb/s, oversubscription=2)", "TB/s", "12.8"),
    ("ring_allreduce(size=200 GB, ranks=512, bandwidth=400 Gb/s)", "s", "7.984375"),
    ("ring_allreduce(4 GB, 4, 1 GB/s, latency=1 ms)", "s", "6.006"),
    ("in_network_allreduce(200 GB, 50 GB/s, 1 ms)", "s", "4.002"),
    ("tensor_parallel_traffic(layers=80, hidden=8192, ranks=8)", "B", "4587520"),
    ('pipeline_traffic(hidden=4096, stages=4, tokens=100, precision="fp8")', "B", "1228800"),
    ("scaling_efficiency(720 tok/s, 100 tok/s, 8)", "%", "90"),
    ('weight_bytes(70B, "fp4")', "GB", "35"),
    ("weight_bytes(8B, 4.5 bit)", "GB", "4.5"),
    ("kv_cache_gqa(80, 8, 128)", "KiB/token", "320"),
    ("kv_cache_mla(61, 512, 64)", "B/token", "70272"),
    ("kv_cache_hybrid(12, 2, 256)", "KiB/token", "24"),
    ("flops_per_token(39B)", "GFLOP/token", "78"),
    ("training_flops_per_token(39B)", "GFLOP/token", "234"),
    ("devices_needed(810 GB, 80 GB, kv_cache=60 GB, usable=90%)", "", "13"),
    ("ridge_point(1000 TFLOPS, 4 TB/s)", "FLOP/B", "250"),
    ("roofline(10, 1000 TFLOPS, 4 TB/s)", "TFLOPS", "40"),
    ("roofline(900 FLOP/B, 1000 TFLOPS, 4 TB/s)", "TFLOPS", "1000"),
    ("decode_ceiling(40 GB, 2 TB/s)", "tok/s", "50"),
    ("joules_per_token(900 W, 4500 tok/s)", "J/token", "0.2"),
    ("racks_needed(513, 64)", "", "9"),
    ("rack_power(64, 1000 W, overhead=16 kW, pue=1.25)", "kW", "100"),
]


@pytest.mark.parametrize(
    ("text", "unit", "expected"),
    [
        *WORKED,
        *[
            ("70B * 2 B", "GB", "140"),
            ("0.1 + 0.2", "", "0.3"),
            ("-2^2 + 2^3^2", "", "508"),
            ("1,075.2 GB/s / 7", "GB/s", "153.6"),
        ],
        *[
            ("$2.50/h * 730 h", "USD", "1825"),
            ("8192-bit × 8 Gbps", "GB/s", "8192"),
            ("128k tokens * 320 KiB/token", "KiB", "40960000"),
        ],
    ],
)
def test_values(text, unit, expected):
    assert calc(text, unit) == Fraction(expected)


def test_every_formula_is_worked_and_documented(empty):
    assert {text.partition("(")[0] for text, _, _ in WORKED} == set(FORMULAS)
    listed = empty.run("calc", "--functions", "--format", "json").json["functions"]
    assert all(
        any(signature.startswith(name + "(") and text for signature, text in listed.items())
        for name in FORMULAS
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 W + 1 B", "cannot add power (W) and data (B)"),
        ("9^9^9^9", "too large"),
        ("1/0", "division by zero"),
        ("1e9999", "too large"),
        ("2 gb", "did you mean `GB` or `Gb`"),
        ("__import__('os')", "no function"),
        ("max(1,000)", "one argument or two"),
        ("ridge_point(1 W, 1 GB/s)", "`peak` must be compute rate"),
        ("ring_allreduce(size=1 GB)", "ranks"),
        ("1 GB in W", "but W measures power"),
        ("(1 + ", "found the end"),
    ],
)
def test_errors(empty, text, cause):
    result = empty.run("calc", text)
    assert result.status == 2
    assert cause in result.err


def test_command(kb):
    result = kb.run("calc", "[[amd-instinct-mi300x]].vram_gb / (70e9 * 2 B)")
    assert result.out == "1.37143\n"
    assert "amd-instinct-mi300x.json:9: vram_gb = 192 GB" in result.err
    assert (
        kb.run("calc", "400 Gb/s", "--to", "GB/s").out
        == kb.run("calc", "400 Gb/s in GB/s").out
        == "50 GB/s\n"
    )
    assert "did you mean `amd-instinct-mi300x`" in kb.run("calc", "[[mi300x]].vram_gb").err
