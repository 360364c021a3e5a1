id: memory-bandwidth-saturation
type: flop
name: Memory-bandwidth saturation
class: decode_gemm
arithmetic_intensity: 1 FLOP/B
bound_by: memory
scales_with: [num_params, weight_precision, batch_size]
affected_by_hardware: [amd-instinct-mi300x, amd-instinct-mi350x, nvidia-h100-sxm]
workarounds:
  - Batch requests, so that one read of the weights serves several tokens.
  - Quantize the weights.
claims:
  - expr: decode_ceiling(weight_bytes([[llama-3-3-70b]].active_params_b), [[amd-instinct-mi300x]].memory_bandwidth_gbps)
    equals: 37.6 tok/s
notes: >-
  Compute units wait for data, so the device looks busy while doing little. The intensity given is
  that of decode at batch 1 with 16-bit weights.
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [inference-research]
