"""The linked-data endpoint and its pages."""
