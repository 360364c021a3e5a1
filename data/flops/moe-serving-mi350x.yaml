id: moe-serving-mi350x
type: flop
name: Serving Mixtral 8x22B on the MI350X
class: moe_experts
bound_by: memory
scales_with: [batch_size, context_length, num_experts, tensor_parallel_size]
affected_by_hardware: [amd-instinct-mi350x]
affected_by_architecture: [gfx950]
workarounds:
  - Use the fused AITER kernels in vLLM.
  - Set NCCL_MIN_NCHANNELS=112, HIP_FORCE_DEV_KERNARG=1 and TORCH_BLAS_PREFER_HIPBLASLT=1.
  - Set PYTORCH_TUNABLEOP_ENABLED=1 to pick kernels by measurement.
  - Raising gpu_memory_utilization above 0.9 trades headroom for throughput.
claims:
  - name: weights
    expr: weight_bytes([[mixtral-8x22b]].params_b, "bf16")
    equals: 281.2 GB
  - expr: weights
    at_most: "[[amd-instinct-mi350x]].vram_gb"
    note: The weights alone fit one device.
  - name: full_cache
    expr: "[[mixtral-8x22b]].kv_cache_bytes_per_token * [[mixtral-8x22b]].max_position_embeddings"
    equals: 15.03 GB
  - expr: devices_needed(weights, [[amd-instinct-mi350x]].vram_gb, kv_cache=full_cache)
    equals: 2
    note: With the cache of one full-length sequence, they no longer do.
notes: >-
  Every expert of [[mixtral-8x22b]] must be resident, although a token reads only two of the eight
  in each layer. Capacity is therefore set by the total, and decode speed by the active share.
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [mixtral-8x22b-config, amd-cdna4-whitepaper]
