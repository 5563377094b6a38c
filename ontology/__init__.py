"""The OWL 2 core ontology, as package data."""
