id: amd-instinct-mi300x
type: accelerator
name: AMD Instinct MI300X
vendor: amd
architecture: CDNA3 (gfx942)
form_factors: [oam]
vram_gb: 192
memory_type: hbm3
memory_bus_bit: 8192
memory_bandwidth_gbps: 5300
memory_bandwidth_basis: 8,192-bit x 5.2 Gb/s = 5,324.8 GB/s, printed as 5.3 TB/s.
flops:
  - {precision: bf16, tflops: 1307.4, basis: secondary-aggregator, source_id: inference-research}
  - {precision: bf16, tflops: 2614.9, dense: false, basis: secondary-aggregator, source_id: inference-research}
  - {precision: fp8, tflops: 2614.9, basis: secondary-aggregator, source_id: inference-research}
  - {precision: fp8, tflops: 5229.8, dense: false, basis: secondary-aggregator, source_id: inference-research}
tdp_w: 750
interconnect: [amd-infinity-fabric-link, pcie-gen5]
claims:
  - name: compute_units
    expr: 8 * 38
    equals: 304
    note: Eight compute dies share one address space.
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [amd-mi300x-datasheet, inference-research]
