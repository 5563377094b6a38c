"""A fictional university with model-written lectures, as package data."""
