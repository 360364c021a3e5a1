id: infiniband-ndr
type: interconnect
name: InfiniBand NDR
kind: infiniband
version: NDR
bandwidth_gbps: 50
bandwidth_basis: One port, in one direction.
way: each
topology: Fat tree or dragonfly, with adaptive routing.
switching: Switches can reduce data as it passes (SHARP).
scale_up: false
scale_out: true
claims:
  - expr: bandwidth_gbps
    equals: 400 Gb/s
notes: >-
  A port runs at 400 Gb/s (50 GB/s). The vendor gives an end-to-end latency of under 600 ns.
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [inference-research]
