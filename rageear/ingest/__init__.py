"""Read tables, transcripts and RDF files, and merge them into the store.

``importer`` runs an import, in three steps:

1. ``sources`` finds the files and reads them: ``tables`` with ``kinds``, ``separated`` and
   ``workbooks``; ``transcripts`` with ``captions`` and ``speech``. This needs no graph, so an
   import that ``receipts`` knows ends here.
2. ``apply`` has them made into ``records``: by ``courses`` (with ``rules``, ``scales`` and
   ``wording``), ``lessons``, ``plans`` and ``students``, which match rows to nodes through
   ``keys``; and by ``rdf_schema`` and ``rdf_files``.
3. ``merge`` compares each field with the store and with the ``ledger`` of earlier imports. For
   ``--replace``, ``removal`` deletes what is left of the imports that ``succession`` picks.
"""
