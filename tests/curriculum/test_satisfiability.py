"""Which courses someone could take, against a search through every order of courses."""

import random

import pytest

from rageear.curriculum.rules import Option, Requirement
from rageear.curriculum.satisfiability import Reach

from ..rules import ruled


def catalogue(seed):
    rng = random.Random(seed)
    courses = [ruled(f"C{n}") for n in range(7)]
    for course in courses:
        for _ in range(rng.choice([0, 0, 1, 1, 2])):
            options = rng.sample(courses, rng.randint(1, 3))
            needed = rng.choice([1, 1, len(options)])
            course.requirements.append(Requirement(needed, list(map(Option, options))))
        if rng.random() < 0.3:
            course.exclude(rng.choice([other for other in courses if other is not course]))
    return courses


def by_search(courses):
    records = [frozenset()]
    for done in records:
        for course in set(courses) - done:
            is_met = all(
                sum(o.course in done for o in r.options) >= r.needed for r in course.requirements
            )
            if is_met and not course.excludes & done and done | {course} not in records:
                records.append(done | {course})
    return set().union(*records)


def test_it_finds_exactly_the_possible_courses():
    for seed in range(400):
        courses = catalogue(seed)
        assert Reach(courses).possible == by_search(courses), seed


@pytest.mark.parametrize("seed", range(40))
def test_easing_only_the_causes_frees_every_course(seed):
    courses = catalogue(seed)
    reach, possible = Reach(courses), by_search(courses)

    def ease(stuck):
        assert possible.isdisjoint(stuck)
        for course in stuck:
            course.requirements = []
        return True

    reach.free(ease)
    assert reach.possible == by_search(courses) == set(courses)
