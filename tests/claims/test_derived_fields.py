import pytest

from tests.support import policy

GQA = {"num_layers": 32, "num_kv_heads": 8, "head_dim": 128}
KV = "kv_cache_bytes_per_token"


def rows(*specs):
    return [
        {"precision": precision, "tflops": rate, "basis": "derived"} | ({} if dense else {"dense": False})
        for precision, rate, dense in specs
    ]


def memory(basis, bandwidth=8000):
    return {"memory_bus_bit": 8192, "memory_bandwidth_gbps": bandwidth, "memory_bandwidth_basis": basis}


def link(basis, bandwidth=25):
    return {"bandwidth_gbps": bandwidth, "link_count": 18, "bandwidth_basis": basis}


@pytest.mark.parametrize(
    ("kind", "fields", "verdicts"),
    [
        ("accelerator", memory("HBM3E at 8 Gb/s a pin."), "holds"),
        ("accelerator", memory("HBM3E at 8 Gb/s a pin.", 16000), "fails"),
        ("accelerator", memory("Printed as 8 TB/s, against the older part's 5.2 Gbps."), "unchecked"),
        ("accelerator", memory("8 TB/s as printed.", 16000), "fails unchecked"),
        ("accelerator", memory("1 TB/s per stack."), "unchecked"),
        ("accelerator", memory("Twice the older part's 4 TB/s."), "unchecked"),
        ("accelerator", memory("4 Gbps x 8192-bit = 4 TB/s per GPU, and 8 TB/s per board."), "unchecked"),
        ("accelerator", memory("Up from 5.2 Gbps, on 8192-bit."), "unchecked"),
        ("accelerator", memory("It is rated 9.2 Gbps but runs slower."), "unchecked"),
        ("model", GQA | {KV: 65536, "attention_variant": "16 encoder + 16 decoder blocks"}, "unchecked"),
        ("model", GQA | {KV: 131072, "attention_variant": "encoder-only MHA"}, "fails"),
        ("link", link("Per link: 4 lanes x 50 Gb/s = 200 Gb/s total = 25 GB/s."), "unchecked"),
        ("link", link("Per link, one way. A later part took the total to 900 GB/s each way."), "unchecked"),
        ("accelerator", memory("A vendor figure. The MI300X runs at 5.2 Gbps."), "unchecked"),
        (
            "accelerator",
            {"flops": rows(("fp8", 1960, True), ("fp8", 3920, False), ("fp16", 700, True))},
            "holds",
        ),
        (
            "accelerator",
            {"flops": rows(("fp16", 72, True), ("fp16", 1150, True), ("fp16", 2300, False))},
            "holds",
        ),
        (
            "accelerator",
            {"flops": rows(("fp16", 72, True), ("fp16", 2300, True), ("fp16", 2300, False))},
            "fails",
        ),
        (
            "accelerator",
            {
                "flops": rows(
                    ("fp8", 1000, True), ("fp8", 505, True), ("fp8", 1010, False), ("fp8", 1000, False)
                )
            },
            "fails holds",
        ),
        ("accelerator", {"flops": rows(("fp8", 3920, False))}, "unchecked"),
        ("model", GQA | {KV: 131072, "attention_variant": "sliding-window hybrid"}, "holds"),
        ("accelerator", memory("1,000 MHz DDR on each pin.", 4096), "fails"),
        ("accelerator", memory("An 8,192-bit bus; the host link is PCIe 4.0 at 16 GT/s."), "unchecked"),
        (
            "model",
            GQA | {KV: 262144, "attention_variant": "GQA (not MLA)", "kv_compression": "None"},
            "fails",
        ),
        ("model", GQA | {KV: 8192, "attention_layer_indices": [3, None]}, "unchecked"),
        ("link", link("Per link, one way. The total is 450 GB/s per direction.", 200), "fails"),
        ("model", {KV: 131072, "num_layers": 32}, "unchecked"),
        ("model", GQA | {KV: 36864, "kv_lora_rank": 512, "qk_rope_head_dim": 64}, "holds"),
        ("model", GQA | {KV: 36864, "attention_variant": "MLA"}, "unchecked"),
        (
            "model",
            GQA | {KV: 8192, "architecture": "hybrid-mamba", "attention_layer_indices": [3, 7]},
            "holds",
        ),
        (
            "model",
            GQA | {KV: 8192, "architecture": "hybrid-mamba", "attention_layer_indices": []},
            "unchecked",
        ),
        ("model", {KV: 0, "architecture": "recurrent"}, "holds"),
        ("model", GQA | {KV: 0, "task": "embedding"}, "unchecked"),
        ("model", GQA | {KV: 100, "kv_compression": "shared between layers"}, "unchecked"),
        ("model", GQA | {KV: 100, "task": "speech-to-text"}, "unchecked"),
        ("model", {"active_params_b": 39, "flops_per_token_active": 234e9}, "fails holds"),
        ("model", {"params_b": 3.97, "active_params_b": 3.974}, "holds"),
        ("model", {"params_b": 8, "active_params_b": 16}, "fails"),
        ("model", {"num_experts": 8, "experts_per_token": 9}, "fails"),
        ("model", {"num_layers": 3, "layer_types": ["attention", None]}, "fails"),
        ("link", link("Per link, one way. The aggregate is 900 GB/s bidirectional."), "holds"),
        ("link", link("Per link, one way. The aggregate is 900 GB/s bidirectional.", 50), "fails"),
        ("link", link("Per link, one way. Seven links total 350 GB/s bidirectional."), "unchecked"),
        ("link", link("The x16 total in one direction.", 63), ""),
    ],
)
def test_checks_and_their_exceptions(empty, kind, fields, verdicts):
    getattr(empty, kind)("r", **fields)
    assert (
        sorted({claim["verdict"] for claim in empty.claims() if claim["rule"] == "claim-derived"})
        == verdicts.split()
    )
    assert empty.rules() == ["claim-derived"] * ("fails" in verdicts)


@pytest.mark.parametrize("confidence", [-0.1, 1.04, 95])
def test_confidence(empty, confidence):
    empty.flop("r", confidence=confidence)
    assert empty.only()["field"] == "confidence"


@pytest.mark.parametrize(
    ("intensity", "bound_by", "verdicts"),
    [
        ("~2 flop/byte", "memory", ["holds"]),
        (2, "compute", ["fails"]),
        (900, "memory", ["fails"]),
        (300, "memory", ["unchecked"]),
        ("2 at batch 1", "compute", []),
        ("~2 flop/byte at batch 1", "compute", ["fails"]),
        ("2 flop/byte at batch 1, and more past that", "compute", []),
    ],
)
def test_roofline(empty, intensity, bound_by, verdicts):
    empty.accelerator(
        "chip", memory_bandwidth_gbps=4000, flops=rows(("bf16", 1000, True), ("fp8", 2000, True))
    )
    empty.flop("r", arithmetic_intensity=intensity, bound_by=bound_by, affected_by_hardware=["chip"])
    assert [claim["verdict"] for claim in empty.claims("r")] == verdicts


def test_a_user_adds_a_check_and_turns_one_off(empty):
    empty.write(
        "kbcheck.toml",
        '[types.benchmark.units]\nrate = "tok/s"\nenergy = "mJ/token"\n'
        '[types.benchmark.derived.energy]\nfield = "energy"\nwhen = \'scope == "device"\'\nequals = "power_w / rate"\n'
        "[every-type.derived]\nconfidence = false\n",
    )
    for name, scope, energy in (("a", "device", 200), ("b", "device", 400), ("c", "node", 400)):
        empty.record(
            "benchmarks", "benchmark", name, power_w=900, rate=4500, scope=scope, energy=energy, confidence=7
        )
    assert empty.only()["message"] == "`energy` is 400 mJ/token, but the energy check gives 200 mJ/token"


def test_no_limit_or_condition_turns_a_check_off(kb):
    kb.accelerator("rows", flops=[{"precision": "fp8", "tflops": 1, "basis": "derived"}] * 201)
    kb.write(
        "kbcheck.toml",
        '[types.flop.derived.x]\nfield = "confidence"\nwhen = "has(records(affected_by_hardware))"\nat-most = "0.1"\n',
    )
    kb.flop("a", affected_by_hardware=["rows"])
    assert kb.rules() == ["file-limit", "claim-derived"]
    assert "at most 1" in kb.run("calc", "devices_needed(140 GB, 80 GB, usable=90)").err


@pytest.mark.parametrize(
    ("basis", "verdict"),
    [
        ("8x H100 instance at $55.04 an hour, on demand.", "fails"),
        ("$55.04 per 8-GPU node-hour ($6.88 per GPU).", "fails"),
        ("$6.88 per GPU-hour; the 8-GPU node is $55.04.", "holds"),
        ("Per GPU-hour; $55.04 an instance / 8 = $6.88.", "unchecked"),
    ],
)
def test_a_price_for_one_device_under_a_nodes_basis(empty, basis, verdict):
    empty.record("supply", "supply", "cloud", price_usd=6.88, price_basis=basis)
    assert [claim["verdict"] for claim in empty.claims() if claim["rule"] == "claim-derived"] == [verdict]


@pytest.mark.parametrize(
    ("value", "model", "methodology", "verdict"),
    [
        (40, "acme/Big-70B-FP8", "1x K100, batch 1.", "holds"),
        (140, "acme/Big-70B-FP8", "1x K100, batch 1.", "fails"),
        (140, "Big 70B", "Single-GPU, batch size 1, BF16.", "fails"),
        (140, "acme/Big-70B-FP8", "4x K100 (TP=4), batch 1.", "holds"),
        (140, "Big 70B", "1x K100, batch 1.", "unchecked"),
        (140, "acme/Big-70B-FP8", "1x K100, batch 8.", "unchecked"),
        (140, "acme/Big-70B-FP8", "Batch 1.", "unchecked"),
        (140, "Other-70B-FP8", "1x K100, batch 1.", "unchecked"),
        (140, "acme/Big-70B-FP8", "1x K100, batch 1, speculative decoding.", "unchecked"),
    ],
)
def test_a_stream_is_no_faster_than_its_weights_can_be_read(empty, value, model, methodology, verdict):
    empty.accelerator("k100", memory_bandwidth_gbps=3350)
    empty.model("big-70b", params_b=70)
    empty.record(
        "benchmarks",
        "benchmark",
        "run",
        metric="decode_tok_s",
        value=value,
        model=model,
        methodology=methodology,
        accelerator_ids=["k100"],
    )
    assert [claim["verdict"] for claim in empty.claims("run") if claim["rule"] == "claim-derived"] == [
        verdict
    ]
    assert all(
        finding["severity"] == "warning" and "(" not in finding["message"] for finding in empty.findings()
    )


@pytest.mark.parametrize("text", ["batch 1 FP8", "1 FP8 run", "bs=1 H100"])
def test_a_batch_or_a_format_is_no_count_of_devices(empty, text):
    empty.accelerator("part", notes=text)
    policy(empty, "not has(device_counts(notes))")
    assert empty.findings() == []
