"""What a source says of each node: one module for each kind of table, and ``resources`` for RDF."""
