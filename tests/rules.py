"""Courses with rules, made without a store."""

from rageear.catalogue.courses import Course
from rageear.curriculum.rules import CourseRules


def ruled(code, credits=None, retired=False, **rules):
    return CourseRules(Course(code, values={"credits": (credits,), "retired": (retired,)}), **rules)
