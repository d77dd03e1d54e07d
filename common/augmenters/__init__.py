"""The augmenter contract and the plain controls."""
