id: acme-sheet
type: source
name: The data sheet of an invented family of cards
url: https://example.com/acme/q7
kind: spec-sheet
accessed: 2026-12-25
status: draft
confidence: 0.6
updated: 2026-12-25
