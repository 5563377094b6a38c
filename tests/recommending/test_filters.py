"""Random filters on a random catalogue find what a plain reading of the table finds."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rageear

from ..test_fields import EXTENSION

CAMPUSES = ["North", 'The "Old" Hall', "港区", "a\\b", "} # x"]
PATHS = ["Arts", "Arts > Other", "Science > Other", "Science > Optics > Lasers"]
HOURS = [0, 1.5, 12, 30]


def some(rng, values):
    return rng.sample(values, rng.randint(0, 2))


@pytest.fixture(scope="module")
def catalogue(tmp_path_factory):
    rng, root = random.Random(0), tmp_path_factory.mktemp("filters")
    rows = {
        f"C{n}": (some(rng, CAMPUSES), some(rng, PATHS), some(rng, HOURS)[:1]) for n in range(40)
    }
    lines = ["code\ttitle\tlanguage\tcampus\tdepartment\tlab hours"]
    for code, cells in rows.items():
        lines.append("\t".join([code, "A course", "en", *(";".join(map(str, c)) for c in cells)]))
    (root / "courses.tsv").write_text("\n".join(lines), encoding="utf-8")
    (root / "extension.ttl").write_text(EXTENSION)
    university = rageear.open(root / "store")
    university.import_files([root / "courses.tsv", root / "extension.ttl"])
    return university, rows


@settings(max_examples=60)
@given(
    campuses=st.lists(st.sampled_from(CAMPUSES), max_size=2),
    concepts=st.lists(st.sampled_from([*PATHS, "Science", "Other", "Optics > Lasers"]), max_size=2),
    most=st.none() | st.floats(-1, 40).map(lambda number: round(number, 2)),
)
def test_filters_find_what_the_table_says(catalogue, campuses, concepts, most):
    university, rows = catalogue
    expected = {
        code
        for code, (own, paths, hours) in rows.items()
        if not campuses or set(campuses) & set(own)
        if not concepts or any(f"> {c} >" in f"> {path} >" for c in concepts for path in paths)
        if most is None or any(number <= most for number in hours)
    }
    filters = {
        "campus": [c.upper() for c in campuses],
        "department": concepts,
        "max_lab_hours": most,
    }

    answer = university.recommend("a course", top=len(rows), filters=filters)

    assert {course.code for course in answer} == expected
    rows = university.query(answer.query)
    assert {row["code"].value for row in rows} == expected
