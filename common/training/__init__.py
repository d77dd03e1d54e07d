"""Strategies, compiled loops, optimisers and checkpoints."""
