id: gradient-allreduce-infiniband
type: flop
name: Gradient all-reduce over InfiniBand
class: custom_kernel
bound_by: interconnect
scales_with: [num_params, num_gpus, gradient_precision]
workarounds:
  - Reduce in the switches (SHARP), so that each rank sends its gradients once.
  - Use adaptive routing to spread flows over equal paths.
  - Overlap the all-reduce with the backward pass.
claims:
  - name: gradients
    expr: weight_bytes(100B, "bf16")
    equals: 200 GB
  - name: over_ndr
    expr: ring_allreduce(size=gradients, ranks=512, bandwidth=[[infiniband-ndr]].bandwidth_gbps, latency=600 ns)
    equals: 8 s
    tolerance: 1%
  - name: over_ethernet
    expr: ring_allreduce(size=gradients, ranks=512, bandwidth=[[ethernet-100g]].bandwidth_gbps)
    equals: 32 s
    tolerance: 1%
  - expr: in_network_allreduce(size=gradients, bandwidth=[[infiniband-ndr]].bandwidth_gbps, latency=600 ns)
    equals: 4 s
    tolerance: 1%
notes: >-
  The reference job is a model of 100B parameters on 512 GPUs, with one port for each. The vendor
  claims an all-reduce up to 70% shorter than on Ethernet, and a scaling efficiency above 90% at
  10,000 GPUs; neither is verified here. No source is recorded for them.
status: draft
confidence: 0.6
updated: 2026-12-25
sources: []
