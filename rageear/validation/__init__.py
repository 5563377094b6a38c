"""SHACL validation of the whole store, or of just what a write can have affected."""

from rageear.validation.report import Report, Result
from rageear.validation.validator import validate

__all__ = ["Report", "Result", "validate"]
