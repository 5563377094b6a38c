"""Read what registrars write: prerequisites, statuses and terms. Nothing here touches a store.

``reader`` has ``tokens`` cut a wording up, with ``codes`` and ``vocabulary``. ``grammar``,
``lists`` and ``joining`` make an ``expression`` of it, and ask ``usage`` where one row cannot tell.
``normal_form`` turns the expression into what the graph holds, and ``nesting`` turns that back.
"""
