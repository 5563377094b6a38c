"""RDF apart from any store: the terms and IRIs in use, safe parsing, and small graphs in memory."""
