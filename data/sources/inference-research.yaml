id: inference-research
type: source
name: The public knowledge base phantomic12/inference-research
url: https://github.com/phantomic12/inference-research
kind: database
accessed: 2026-12-25
notes: A secondary source, read from a transcribed sample of its records.
status: draft
confidence: 0.6
updated: 2026-12-25
