"""From a question and its constraints to an answer, through one SPARQL query."""
