id: mixtral-8x22b
type: model
name: Mixtral 8x22B
family: mixtral
vendor: Mistral AI
architecture: moe
params_b: 140.6
active_params_b: 39
num_experts: 8
experts_per_token: 2
hidden_size: 6144
num_layers: 56
num_kv_heads: 8
head_dim: 128
max_position_embeddings: 65536
attention_variant: GQA
kv_cache_bytes_per_token: 229376
flops_per_token_active: 78e9
notes: >-
  The experts share their attention layers, so the total is well below the 176B that the name
  suggests. One token adds 56 layers x 8 heads x 128 x 2 (K and V) x 2 bytes = 229,376 B = 224 KiB
  of cache.
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [mixtral-8x22b-config, inference-research]
