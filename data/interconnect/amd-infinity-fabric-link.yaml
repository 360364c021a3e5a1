id: amd-infinity-fabric-link
type: interconnect
name: AMD Infinity Fabric link (CDNA3)
kind: infinity-band
bandwidth_gbps: 64
bandwidth_basis: >-
  Per link, in one direction. A link carries 64 GB/s each way (128 GB/s bidirectional), and the
  total over a device's peer links is 896 GB/s bidirectional.
link_count: 7
way: each
topology: A full mesh of eight devices.
switching: None.
scale_up: true
scale_out: false
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [amd-rocm-mi300-microarch, amd-cdna4-whitepaper]
