"""Read tables, transcripts and RDF files, and merge them into the store."""
