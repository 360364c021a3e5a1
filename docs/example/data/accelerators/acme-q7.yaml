id: acme-q7
type: accelerator
name: Acme Q7
vendor: other
tdp_w: 450
status: draft
confidence: 0.6
updated: 2026-12-25
sources: [acme-sheet]
