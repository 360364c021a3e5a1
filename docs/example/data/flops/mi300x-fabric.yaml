id: mi300x-fabric
type: flop
name: The Infinity Fabric mesh of an MI300X node
class: custom_kernel
bound_by: interconect
affected_by_hardware:
  - mi300x  # comments survive a repair
  - amd-instinct-mi325x
  - gfx942
notes: >-
  The links add up to 7 x 128 = 896 GB/s.
  That 896 GB/s is 1.7x the bandwidth of PCIe (128 GB/s).
status: draft
confidence: 0.6
updated: 2026-12-25
sources: []
