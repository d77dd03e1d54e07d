"""Splits, metrics, paired tests, sample quality and plots."""
