id: amd-instinct-mi350x
type: accelerator
name: AMD Instinct MI350X
vendor: amd
architecture: CDNA4 (gfx950)
process_nm: 3
form_factors: [oam]
vram_gb: 288
memory_type: hbm3e
memory_bus_bit: 8192
memory_bandwidth_gbps: 8000
memory_bandwidth_basis: 8,192-bit x 8 Gb/s = 8,192 GB/s over 128 channels, printed as 8.0 TB/s.
onchip_cache: {kind: llc-in-front-of-hbm, llc_mb: 256, per_scope: per-package}
flops:
  - {precision: bf16, tflops: 2300, basis: secondary-aggregator, source_id: inference-research}
  - {precision: bf16, tflops: 4600, dense: false, basis: secondary-aggregator, source_id: inference-research}
  - {precision: fp8, tflops: 4600, basis: secondary-aggregator, source_id: inference-research}
  - {precision: fp8, tflops: 9200, dense: false, basis: secondary-aggregator, source_id: inference-research}
  - {precision: fp6, tflops: 9200, basis: secondary-aggregator, source_id: inference-research}
  - {precision: fp4, tflops: 9200, basis: secondary-aggregator, source_id: inference-research}
tdp_w: 1000
interconnect: [amd-infinity-fabric-link-cdna4, pcie-gen5]
claims:
  - name: compute_units
    expr: 8 * 32
    equals: 256
  - expr: vram_gb / [[amd-instinct-mi300x]].vram_gb - 1
    equals: 50%
    note: The gain in capacity over the previous generation.
  - expr: flops[precision == "fp4"].tflops / flops[precision == "fp8" and dense].tflops
    equals: 2
    tolerance: 0%
  - expr: rack_power(devices=64, power=tdp_w)
    equals: 64 kW
    note: The accelerators of one rack, without their hosts.
notes: >-
  Eight 3 nm compute dies stand on two 6 nm I/O dies, which are joined at 5.5 TB/s. The package has
  1,024 matrix engines, and runs FP6 and FP4 at twice its FP8 rate. Its memory is one NUMA domain
  (NPS1) or two (NPS2). A rack holds 8 chassis x 8 accelerators = 64 accelerators.
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [amd-cdna4-whitepaper, inference-research]
