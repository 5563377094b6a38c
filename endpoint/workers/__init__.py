"""Worker processes, since nothing but killing its process stops an Oxigraph query.

The server's threads borrow workers from the ``pool``, which has them forked by the ``nursery``.
"""
