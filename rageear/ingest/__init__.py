"""Import files. ``importer`` runs an import, and ``apply`` takes it through three steps:

1. ``readers`` find and read what each source holds. This needs no graph, so an import that
   ``repeats`` recognises ends here.
2. ``records`` turn rows and triples into what the source says of each node, field by field.
3. ``merging`` adds that to the claims of all sources, and makes the store show the right ones.
"""
