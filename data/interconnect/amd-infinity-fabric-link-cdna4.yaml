id: amd-infinity-fabric-link-cdna4
type: interconnect
name: AMD Infinity Fabric link (CDNA4)
kind: infinity-band
bandwidth_gbps: 76.8
bandwidth_basis: >-
  Per link, in one direction. A link carries 76.8 GB/s each way (153.6 GB/s bidirectional), and the
  total over a device's peer links is 1,075.2 GB/s bidirectional.
link_count: 7
way: each
topology: A full mesh of eight devices.
switching: None.
scale_up: true
scale_out: false
claims:
  - expr: link_aggregate_bidirectional(link_count, bandwidth_gbps)
    equals: 1075.2 GB/s
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [amd-cdna4-whitepaper]
