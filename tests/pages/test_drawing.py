from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from rageear.curriculum.rules import Option, Requirement
from rageear.endpoint.pages.drawing import BOX_HEIGHT, BOX_WIDTH, MOST_COURSES, draw

from ..rules import ruled


def catalogue(count, needs):
    courses = [ruled(f"C{number}") for number in range(count)]
    for then, first in needs:
        courses[then].requirements.append(Requirement(1, [Option(courses[first])]))
    return courses


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7)), max_size=25))
def test_arrows_point_down_and_boxes_neither_overlap_nor_stick_out(needs):
    drawing = draw(catalogue(8, [(0, 1), *needs])[0])
    tops = {box.course: box.y for box in drawing.boxes}
    assert all(tops[need.first] < tops[need.then] for need, _ in drawing.arrows)
    for a, b in combinations(drawing.boxes, 2):
        assert abs(a.x - b.x) >= BOX_WIDTH or abs(a.y - b.y) >= BOX_HEIGHT
    for box in drawing.boxes:
        assert 0 <= box.x <= drawing.width - BOX_WIDTH
        assert 0 <= box.y <= drawing.height - BOX_HEIGHT


def test_a_course_that_needs_nothing_has_no_drawing():
    assert draw(ruled("C")) is None


def test_a_long_chain_is_cut_and_says_so():
    drawing = draw(catalogue(2_000, [(n, n + 1) for n in range(1_999)])[0])
    assert (len(drawing.boxes), drawing.complete) == (MOST_COURSES, False)


def test_arrows_tell_a_need_from_a_choice_and_a_corequisite():
    course, a, b, c, d, e = catalogue(6, [])
    course.requirements = [
        Requirement(2, [Option(a), Option(b)]),
        Requirement(1, [Option(a), Option(c)]),
        Requirement(1, [Option(d)], waived_by=["permission"]),
    ]
    course.corequisites = [e]
    kinds = [need.kind for need, _ in draw(course).arrows]
    assert kinds == ["required", "required", "choice", "choice", "together"]
