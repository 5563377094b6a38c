"""The vector index, derived from the graph, and the searches on it."""
