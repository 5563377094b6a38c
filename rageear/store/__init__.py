"""The store on disk: its ``versions``, and the graphs of one as a ``dataset``."""
