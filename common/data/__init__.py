"""Readers, writers, column types and named data sets."""
