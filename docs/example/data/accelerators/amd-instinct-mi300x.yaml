id: amd-instinct-mi300x
type: accelerator
name: AMD Instinct MI300X
vendor: amd
architecture: CDNA3 (gfx942)
vram_gb: 192
memory_bandwidth_gbps: 5300
status: draft
confidence: 0.6
updated: 2026-12-25
sources: []
