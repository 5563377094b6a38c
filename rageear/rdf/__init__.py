"""Small graphs in memory, such as an ontology: walking, classifying and converting them."""
