import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from rageear.errors import InputError, LimitError
from rageear.retrieval.search import METHODS


def codes(answer):
    return [course.code for course in answer]


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_the_course(demo, method):
    answer = demo.recommend("genes, heredity and natural selection", method=method, top=3)

    assert answer[0].code == "BI110"
    assert [course.rank for course in answer] == [1, 2, 3]
    assert answer[0].score >= answer[1].score >= answer[2].score > 0


def test_evidence_opens_the_video_where_it_was_said(demo):
    (course,) = demo.recommend("convolutional networks for images", top=1, passages=2)

    best, second = course.evidence
    assert (course.code, best.lesson) == ("AI410", "Convolutional networks for images")
    assert best.url == f"https://video.example.edu/ai410/02.mp4#t={int(best.start)}"
    assert best.start < best.end
    assert best.text != second.text


def test_the_json_has_the_public_names(demo):
    answer = json.loads(json.dumps(demo.recommend("supply and demand").to_json()))

    first = answer["recommendations"][0]
    assert answer["weak_match"] is False
    assert first.keys() >= {"rank", "code", "title", "score", "evidence"}
    assert first["evidence"][0].keys() >= {"text", "start", "end", "url"}


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"max_credits": 5}, {"ST125", "HI150", "PH340"}),
        ({"min_credits": 7.5, "level": "master"}, {"AI410"}),
        ({"discipline": "mathematics"}, {"MA110", "ST120", "ST125"}),
        ({"discipline": ["Algebra", "History"], "language": "EN"}, {"MA110", "HI150"}),
        ({"discipline": "Programming"}, {"CS101"}),  # CS100 is retired
        ({"discipline": "Humanities", "term": "spring"}, {"PH340"}),
        ({"discipline": "History", "level": "Master"}, set()),
    ],
)
def test_filters_set_the_scope_also_when_it_is_remembered(demo, filters, expected):
    for _ in range(2):
        assert set(codes(demo.recommend("an exam", method="ragear", top=20, **filters))) == expected


def test_the_shown_query_runs_as_it_is_and_gives_the_same_ranking_and_passages(demo):
    for options in ({"max_credits": 6}, {"max_credits": 6}, {"student": "S3"}):
        answer = demo.recommend('a "quoted" } question\nabout SERVICE data', **options)

        rows = demo.query(answer.query)
        ranking = {row["code"].value: float(row["score"].value) for row in rows}
        assert list(ranking.items()) == [(course.code, course.score) for course in answer]
        assert [
            (row["text"].value, float(row["start"].value), row["lesson"].value)
            for row in rows
            if row["start"]
        ] == [(p.text, p.start, p.lesson_iri) for c in answer for p in c.evidence if p.end]
        assert rows[0]["text"]


def test_a_segment_without_excerpts_gives_the_same_answer(demo, monkeypatch):
    expected = demo.recommend("why do prices rise?").to_json()
    monkeypatch.setattr("rageear.retrieval.index.Index.excerpt", lambda *_: None)

    assert demo.recommend("why do prices rise?").to_json() == expected


def test_a_new_video_and_new_times_show_at_once(university):
    before = university.recommend("why do prices rise?")[0].evidence[0]
    lesson, chunk = f"<{before.lesson_iri}>", f"<{before.iri}>"
    for node, predicate, value in [
        (lesson, "rg:video", "<https://example.org/new.mp4>"),
        (chunk, "rg:start", "0.5"),
        (chunk, "rg:end", "9000"),
    ]:
        university.update(
            f"DELETE WHERE {{ {node} {predicate} ?old }} ; "
            f"INSERT DATA {{ {node} {predicate} {value} }}"
        )
        assert not university.check().problems

    after = university.recommend("why do prices rise?")[0].evidence[0]

    assert (after.url, after.start, after.end) == ("https://example.org/new.mp4#t=0", 0.5, 9000)


def test_a_course_that_does_not_state_a_filtered_field_is_counted(university):
    university.update(
        'DELETE WHERE { ?c rg:code "AI301" . ?c rg:credits ?n } ; '
        'INSERT DATA { <course/AI301> rg:code "AI301" }'
    )

    answer = university.recommend("machine learning", max_credits=100, level="Bachelor")

    assert "AI301" not in codes(answer)
    assert answer.unstated == {"credits": 1, "level": 0}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"discipline": "Mathmatics"}, 'Did you mean "Mathematics"'),
        ({"level": "PhD"}, '"Bachelor", "Master"'),
        ({"language": "fr"}, 'no language "fr"'),
        ({"method": "best"}, 'no method "best"'),
        ({"student": "S9"}, 'no student with the id "S9"'),
        ({"passed": "CS101,CS999"}, "CS999"),
        ({"top": 0}, "top must be 1 or more"),
        ({"min_credits": 9, "max_credits": 3}, "above the maximum"),
        ({"max_credits": float("nan")}, "must be a number"),
    ],
)
def test_a_bad_option_is_an_error_that_helps(demo, options, message):
    with pytest.raises(InputError, match=message):
        demo.recommend("anything", **options)


def test_an_overlong_question_is_refused(demo):
    with pytest.raises(LimitError, match="RAGEEAR_MAX_QUESTION_CHARACTERS"):
        demo.recommend("why " * 2000)


def test_a_shared_lesson_is_evidence_for_both_courses(university):
    university.update("INSERT DATA { <course/PH340> rg:hasLesson <lesson/AI410/2> }")

    answer = university.recommend("convolutional networks for images", method="ragear", top=20)

    lessons = {course.code: course.evidence[0].lesson_iri for course in answer}
    assert lessons["PH340"] == lessons["AI410"]


def test_threads_may_share_a_store(demo):
    questions = ["Roman emperors", "eigenvectors", "greenhouse gases", "Nash equilibrium"] * 4

    with ThreadPoolExecutor(4) as pool:
        firsts = list(pool.map(lambda question: demo.recommend(question)[0].code, questions))

    assert firsts == ["HI150", "MA110", "EN210", "EC230"] * 4
