id: amd-mi300x-infinity-fabric-topology
type: flop
name: The eight-way Infinity Fabric mesh of an MI300X node
class: custom_kernel
bound_by: interconnect
scales_with: [tensor_parallel_size, pipeline_parallel_size, num_gpus]
affected_by_hardware: [amd-instinct-mi300x, amd-instinct-mi325x]
affected_by_architecture: [gfx942]
workarounds:
  - Up to 30B parameters, run eight single-GPU instances, which need no all-reduce.
  - Above 70B parameters, use TP=8 inside one node.
  - Beyond one node, add pipeline parallelism, which sends far less between stages.
claims:
  - expr: mesh_links_per_device(8)
    equals: "[[amd-infinity-fabric-link]].link_count"
  - name: aggregate
    expr: "[[amd-infinity-fabric-link]].link_count * [[amd-infinity-fabric-link]].bandwidth_gbps * 2"
    equals: 896 GB/s
  - expr: aggregate / (2 * [[pcie-gen5]].bandwidth_gbps)
    equals: 7
    tolerance: 1%
notes: >-
  Each GPU has one link to each of its seven peers, so the node needs no switch. Counting both
  directions, the links add up to 7 x 128 = 896 GB/s. That 896 GB/s is 7x the bandwidth of a
  PCIe 5.0 x16 slot (128 GB/s), but any one pair of GPUs gets a single link.
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [amd-rocm-mi300-microarch, amd-cdna4-whitepaper]
