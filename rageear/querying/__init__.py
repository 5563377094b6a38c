"""Check SPARQL texts and run them on a version."""
