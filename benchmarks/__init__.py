"""Benchmarks and long-running checks. They are not installed with the package."""
