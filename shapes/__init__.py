"""The SHACL shapes that every write must meet, as package data."""
