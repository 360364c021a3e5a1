id: decode
type: flop
name: Decode
class: decode_gemm
bound_by: luck
affected_by_hardware: [mi300x, gone]
notes: >-
  The cache is 40 blocks x 2 (K, V) x width 80 x 2 bytes = 18,200 B per token.
  It holds 24*4*64*4 = 24,576 B = 42 KiB. The ports move 400 GB/s (6 x 400 Gbps ports).
  The 896 GB/s aggregate is 1.7x the PCIe Gen5 x16 bandwidth (128 GB/s).
  Latency rises 4x, from 310 to 930 us. It does 60 vs 69 tok/s (+25%).
  Drawing 900 W at 4,500 tok/s gives 0.5 J/token.
status: draft
confidence: 7
updated: 2026-01-02
sources: []
