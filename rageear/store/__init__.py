"""Versions of the graph on disk, and the one path by which they change."""
