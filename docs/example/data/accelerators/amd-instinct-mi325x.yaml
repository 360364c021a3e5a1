id: amd-instinct-mi325x
type: accelerator
name: AMD Instinct MI325X
vendor: amd
architecture: CDNA3 (gfx942)
vram_gb: 256
memory_bandwidth_gbps: 6000
status: draft
confidence: 0.6
updated: 2026-12-25
sources: []
