"""Measure the ranking methods against graded questions, and have a model do the grading."""
