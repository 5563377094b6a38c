"""The ways in which a request shows who is calling."""
