"""Scores from retrieved chunks: pure functions on arrays."""
