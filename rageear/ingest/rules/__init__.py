"""From the wording in the store to the rules in it, and to the sheet on which stewards check them.

``rereading`` runs the whole: ``catalogue`` reads each wording with the ``interpretations`` and
``grades``, ``easing`` takes out what nobody could meet, and ``claiming`` writes the rest.
"""
