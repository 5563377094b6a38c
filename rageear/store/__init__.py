"""Versions of the graph on disk, and the one path by which they change.

On disk:  ``versions``, with ``lock``, ``checksums``, ``graph_files`` and ``disk``.
Reading:  a ``snapshot`` opens a version, whose graphs are a ``dataset``.
Writing:  ``write`` lends a ``draft``, whose dataset is in ``editing``; ``update`` (with ``fetch``)
          is one such edit. Then come ``privacy``, ``problems``, ``orphans`` and ``indexing``
          (with ``salvage``).
"""
