"""The SPARQL that RAGEAR runs, as package data."""
