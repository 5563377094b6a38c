"""The one path by which a store changes.

``write`` lends a ``draft`` to an edit, such as an ``update``. Then come ``privacy``, reasoning,
validation (worded by ``problems``), ``orphans`` and ``indexing``.
"""
