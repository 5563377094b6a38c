"""Keep each source's claims apart, and show the steward's edit or else the claim that changed last.

``merge`` has ``claiming`` turn each record into claims, and ``removal`` withdraws those on the
records that a source has dropped. Both change the store through ``revision``, which reads it
through ``shown`` and ``facts``.
"""
