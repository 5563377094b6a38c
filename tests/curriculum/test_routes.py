"""The route search against brute force, over random rules with cycles in them."""

import random
from itertools import combinations

import pytest

from rageear.curriculum import routes
from rageear.curriculum.routes import Planner, Standing
from rageear.curriculum.rules import Option, Requirement

from ..rules import ruled


def random_catalogue(rng):
    courses = [ruled(f"C{n}", rng.choice([2, 3, 6, 7.5]), rng.random() < 0.08) for n in range(9)]
    for course in courses:
        others = [other for other in courses if other is not course]
        for _ in range(rng.choice([0, 0, 1, 1, 2])):
            options = [Option(other) for other in rng.sample(others, rng.randint(1, 3))]
            course.requirements.append(
                Requirement(rng.randint(1, max(1, len(options) - 1)), options)
            )
            course.requirements[-1].credits = rng.choice([None] * 5 + [10])
        course.credits_needed = rng.choice([0, 0, 0, 0, 8])
        course.corequisites = rng.sample(others, rng.random() < 0.15)
    one, other = rng.sample(courses, 2)
    one.excludes.add(other)
    other.excludes.add(one)
    return courses


def is_met(requirement, done):
    by_credits = requirement.credits and sum(c.credits for c in done) >= requirement.credits
    return by_credits or sum(o.course in done for o in requirement.options) >= requirement.needed


def can_start(course, done):
    """With whatever has to be taken alongside."""
    bundle = [course]
    for member in bundle:
        bundle += [c for c in member.corequisites if c not in done and c not in bundle]
    ready = all(
        sum(c.credits for c in done) >= member.credits_needed
        and all(is_met(requirement, done) for requirement in member.requirements)
        and not member.retired
        and not member.excludes & (done | set(bundle))
        for member in bundle
    )
    return set(bundle) if ready else None


def opens(target, passed, chosen):
    done = set(passed)
    while bundles := [b for c in chosen - done if (b := can_start(c, done)) and b <= chosen]:
        done |= bundles[0]
    return chosen <= done and bool(can_start(target, done))


@pytest.mark.parametrize("seed", range(10))
def test_routes_are_as_cheap_as_brute_force_finds(seed):
    rng = random.Random(seed)
    found = 0
    for _ in range(25):
        target, *courses = random_catalogue(rng)
        passed = {c for c in courses[: rng.randint(0, 2)] if not c.corequisites}
        rest = [course for course in courses if course not in passed]
        subsets = (set(some) for size in range(len(rest) + 1) for some in combinations(rest, size))
        costs = [sum(c.credits for c in some) for some in subsets if opens(target, passed, some)]
        everyone = [target, *courses]
        options = (o for c in everyone for r in c.requirements for o in r.options)
        met = {option: {option.course} for option in options if option.course in passed}
        standing = Standing(passed, met=met, earned=sum(course.credits for course in passed))

        plan = Planner(everyone, standing).route(target)

        assert plan.complete
        assert (plan.stages is not None) == bool(costs)
        if plan.stages:
            found += 1
            assert sum(course.credits for stage in plan.stages for course in stage) == min(costs)
            done = set(passed)
            for stage in plan.stages:
                assert all(can_start(course, done) for course in stage)
                done.update(stage)
            assert can_start(target, done)
    assert found


def either(*courses):
    return ruled("T", requirements=[Requirement(1, [Option(course) for course in courses])])


def test_unknown_credits_cost_the_median():
    light, usual, heavy = (ruled(code, credits=n) for code, n in (("L", 3), ("U", 6), ("H", 12)))
    unknown = ruled("X")
    planner = Planner([light, usual, heavy, unknown], Standing())

    assert planner.route(either(unknown, light)).stages == [[light]]
    assert planner.route(either(unknown, heavy)).stages == [[unknown]]


def test_a_search_that_hits_its_bound_still_gives_a_route_and_says_so(monkeypatch):
    monkeypatch.setattr(routes, "MOST_STEPS", 30)
    courses = [ruled(f"C{n}", credits=5 + n / 100) for n in range(40)]

    plan = Planner(courses, Standing()).route(ruled("T", credits_needed=60))

    assert not plan.complete
    assert sum(course.credits for stage in plan.stages for course in stage) >= 60
