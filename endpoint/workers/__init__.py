"""Worker processes. Queries run in them because only killing its process stops an Oxigraph query.

The server's threads borrow workers from the ``pool``, and the ``fork_server`` forks new ones.
"""
