"""A seeded knowledge base: half accelerators, half bottlenecks, and a document for each 200 records."""

import json
import random

PRECISIONS = ("fp16", "bf16", "fp8", "int8")
SOURCES, LINKS = 20, 4


def _with_figures(rng):
    """Eight sentences that each make a true claim, and four that hold figures and make none."""
    a, b, c = rng.randint(3, 96), rng.randint(100, 900), rng.randint(2, 16)
    layers, heads = rng.randint(12, 126), rng.choice((2, 4, 8, 16))
    cache, pins, bus = layers * heads * 512, rng.randint(10, 32), 64 * rng.randint(2, 128)
    slow, fast = rng.randint(200, 900) / 10, rng.randint(1000, 4000) / 10
    watts, rate = 10 * rng.randint(20, 140), rng.randint(300, 9000)
    return [
        f"The fabric gives {c} x {b} = {c * b:,} GB/s in all, with {a} queues.",
        f"GDDR7 at {pins} Gbps x {bus}-bit / 8 = {pins * bus // 8:,} GB/s, as table {a} prints it.",
        f"KV is {layers} layers x {heads} heads x 128 x 2 x 2 bytes = {cache:,} B = {cache // 1024} KiB.",
        f"Fused kernels lift decode {fast / slow:.2f}x, from {slow} to {fast} tok/s, at batch {c}.",
        f"Median latency was {fast} vs {slow} ms (+{100 * (fast / slow - 1):.1f}%) over {b} requests.",
        f"Drawing {watts} W at {rate:,} tok/s gives {watts / rate:.3f} J/token.",
        f"Each port moves {b} GB/s per direction ({2 * b} GB/s bidirectional) on rev {a}.",
        f"The uplink is rated {8 * b} Gb/s ({b} GB/s), and was tested on {c} hosts.",
        f"Tested on {c}x L4 with TP={c}, vLLM 0.{a}.{c} and a {b}-token prompt on 2026-03-{c + 10}.",
        f"TTFT at p50 / p90 / p99 was {a} / {b} / {b + a} ms with 2:4 sparsity.",
        f"Expect {a}-{a + c} tok/s on a {c}B model at {watts} W, or less past {b}k of context.",
        f"The {a}-core variant ships with {8 * c} GB and costs ${rate:,} in region {c}.",
    ]


def _with_few_figures(rng):
    a, year = rng.randint(3, 96), rng.randint(2019, 2026)
    return [
        f"The vendor's page does not say whether revision {a} changes the scheduler, so this record keeps the earlier wording.",
        "Prefill is bound by compute and decode by memory, which is why the two are worth measuring apart on any new part.",
        f"A review from {year} reports the same behaviour, although it ran an older driver and did not pin the clocks.",
        "FP8 kernels exist for this family, but the attention path falls back to BF16 unless the engine is built from source.",
        f"Treat anything past {a} concurrent requests as untested: the published runs stop there, and queues take over.",
        "The figure in the datasheet is a peak, and sustained throughput depends on cooling, on the host and on the kernel.",
    ]


def sentences(rng):
    """Fourteen, as an agent writes them: four make a claim, eight more hold figures, and two have few."""
    figures = _with_figures(rng)
    remark = " (as the release notes of that quarter describe it, for the default configuration)."
    others = [text[:-1] + remark for text in figures[8:] + _with_figures(rng)[8:]]
    found = rng.sample(figures[:8], 4) + others + rng.sample(_with_few_figures(rng), 2)
    return rng.sample(found, len(found))


def document(rng, parts):
    """Prose, and a table that copies twelve records' fields and computes from them."""
    lines = [
        "# Parts",
        "",
        " ".join(sentences(rng)),
        "",
        "| Part | Memory | Bandwidth (TB/s) | TDP | Ridge (bf16) |",
        "|---|---|---|---|---|",
    ]
    for part in rng.sample(parts, min(12, len(parts))):
        rate, ridge = (
            part["memory_bandwidth_gbps"],
            1000 * part["flops"][2]["tflops"] / part["memory_bandwidth_gbps"],
        )
        lines.append(
            f"| [[{part['id']}]] | {part['vram_gb']} GB | {rate / 1000:.2f} | {part['tdp_w']} W | {ridge:.1f} |"
        )
    return "\n".join(
        [*lines, "", f"[[{part['id']}]] has {part['vram_gb']} GB of HBM3, and a {part['tdp_w']} W TDP.", ""]
    )


def add_working(root):
    """Gives every accelerator and bottleneck a sentence with two derived figures, and their working."""
    rng = random.Random(3)
    for path in sorted([*root.glob("data/accelerators/*.json"), *root.glob("data/flops/*.json")]):
        record, count, watts = json.loads(path.read_text()), rng.randint(2, 9), rng.randint(101, 999)
        tray = count * watts
        record["notes"] += f" A tray of {count} boards at {watts} W draws {tray} W, and a rack {4 * tray} W."
        path.write_text(json.dumps(record, indent=2))
        path.with_name(path.name + ".work").write_text(
            '"A tray of {count} boards at {each} draws {tray}, and a rack {rack}"\n'
            "count, each assumed\ntray = count * each\nrack = 4 * tray\n"
        )


def _record(rng, kind, record_id, cite, /, **fields):
    sources = [cite(f"source-{n}") for n in rng.sample(range(SOURCES), 2)]
    common = {"status": "draft", "confidence": 0.7, "updated": "2026-01-15", "sources": sources}
    return {"id": record_id, "type": kind, "name": record_id.replace("-", " ").title(), **common, **fields}


def accelerator_id(number):
    return f"amd-instinct-mx{number}{'abcdefg'[number % 7]}"


def accelerator(rng, number, cite):
    bus, pins = 1024 * rng.randint(2, 8), rng.randint(4, 9)
    rows, source = [], cite(f"source-{rng.randrange(SOURCES)}")
    for precision in PRECISIONS:
        rate = rng.randint(1000, 40000) / 10
        rows += [
            {
                "precision": precision,
                "tflops": rate * factor,
                "dense": factor == 1,
                "basis": "vendor-docs",
                "source_id": source,
            }
            for factor in (1, 2)
        ]
    return _record(
        *(rng, "accelerator", accelerator_id(number), cite),
        sources=[source],
        vendor="amd",
        architecture=f"CDNA{number % 5} (gfx9{number % 50 + 10})",
        vram_gb=16 * rng.randint(1, 18),
        memory_bus_bit=bus,
        memory_bandwidth_gbps=bus * pins // 8,
        memory_bandwidth_basis=f"HBM3 at {pins} Gb/s on each pin.",
        flops=rows,
        tdp_w=50 * rng.randint(4, 28),
        interconnect=[cite(f"link-{rng.randrange(LINKS)}")],
        notes=" ".join(sentences(rng)),
    )


def bottleneck(rng, number, accelerators, cite):
    advice = (
        "Keep the working set resident and batch the requests, so that the {} is read once for many tokens."
    )
    return _record(
        *(rng, "flop", f"bottleneck-{number}", cite),
        **{"class": "decode_gemm"},
        bound_by="memory",
        scales_with=["batch_size", "context_length", "hidden_width"],
        affected_by_hardware=[
            cite(accelerator_id(n)) for n in rng.sample(range(accelerators), min(4, accelerators))
        ],
        workarounds=[
            advice.format(thing)
            for thing in (
                "weight matrix",
                "cache",
                "router",
                "table",
                "index",
                "norm",
                "prompt",
                "adapter",
                "expert",
                "head",
                "draft",
                "scale",
            )
        ],
        notes=" ".join(sentences(rng)),
    )


def records(count, dangling=0.0, seed=1):
    """Yields folder and record. `dangling` is the share of references that get a typo of their own."""
    rng = random.Random(seed)

    def cite(target):
        return f"{target}{rng.randrange(10**6)}q" if rng.random() < dangling else target

    for number in range(SOURCES):
        fields = {"url": f"https://example.org/{number}", "kind": "blog", "accessed": "2026-01-15"}
        yield "sources", _record(rng, "source", f"source-{number}", str, **fields)
    for number in range(LINKS):
        yield "interconnect", _record(rng, "interconnect", f"link-{number}", str, kind="other")
    half = (count - SOURCES - LINKS) // 2
    for number in range(half):
        yield "accelerators", accelerator(rng, number, cite)
        yield "flops", bottleneck(rng, number, half, cite)


def write(root, count, suffix="json", dangling=0.0):
    import yaml

    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    parts = []
    for folder, record in records(count, dangling):
        parts += [record] * (folder == "accelerators")
        path = root / "data" / folder / f"{record['id']}.{suffix}"
        path.parent.mkdir(parents=True, exist_ok=True)
        text = (
            json.dumps(record, indent=2) + "\n"
            if suffix == "json"
            else yaml.dump(record, Dumper=dumper, sort_keys=False)
        )
        path.write_text(text, encoding="utf-8")
    rng = random.Random(2)
    (root / "docs").mkdir()
    for number in range(max(count // 200, 1)):
        (root / f"docs/parts-{number}.md").write_text(document(rng, parts), encoding="utf-8")
