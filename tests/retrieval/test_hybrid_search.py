import numpy as np
import pytest

from rageear.retrieval.search import METHODS

BEES = "code,title,description\nAG100,Beekeeping,Keeping honey bees: hives queens and swarms.\n"
TAUGHT = [
    "how do computers learn from examples?",
    "I want to understand how cells work",
    "why do prices rise",
    "SQL joins",
    "eigenvalues",
    "is it wrong to let machines decide about people",
]
NOT_TAUGHT = ["pastry recipes", "how to braid a horse's mane", "qwfp zxcv arst", "?!"]


def codes(answer):
    return [course.code for course in answer]


def scores(university, question, **options):
    return {c.code: c.score for c in university.recommend(question, top=99, **options)}


def lecture(code, title, *transcripts):
    """The files of a course with a lesson for each transcript."""
    rows = "".join(f"{code},{n},Part {n},{code}{n}.txt\n" for n in range(1, len(transcripts) + 1))
    return {
        "courses.csv": f"code,title\n{code},{title}\n",
        "lessons.csv": f"course,number,title,transcript\n{rows}",
        **{f"{code}{n}.txt": text for n, text in enumerate(transcripts, 1)},
    }


def test_recommend_names_hybrid_while_sparql_keeps_the_papers_method(demo):
    answer = demo.recommend("supply and demand")
    assert (answer.method, '"hybrid"' in answer.query) == ("hybrid", True)
    (row,) = demo.query('SELECT (rgf:score("supply and demand", ?c) AS ?s) { ?c rg:code "EC101" }')
    search = demo.snapshot().search("supply and demand", method="ragear")
    assert float(row["s"].value) == search.score(f"<{answer[0].iri}>")
    paper = demo.recommend("supply and demand", method="ragear")
    assert answer[0].lesson_coverage == paper[0].lesson_coverage


def test_the_parts_explain_the_scores(demo):
    answer = demo.recommend("probability and chance", top=2)
    parts = [answer.search.explain(f"<{course.iri}>") for course in answer]
    assert list(parts[0]) == ["passages", "words", "description", "catalogue", "length"]
    odds = np.exp([sum(each.values()) for each in parts])
    assert [c.score / answer[0].score for c in answer] == pytest.approx(odds / odds[0])


def test_a_course_found_only_by_its_words_still_has_passages(demo):
    search = demo.snapshot().search(
        "eigenvalues and also the Roman legions", method="hybrid", chunks=1
    )
    second = search.course(2)
    assert {search.course(1), second} == {
        f"<{c.iri}>" for c in demo.recommend("eigenvalues and also the Roman legions", top=2)
    }
    assert search.factor("ranked_evidence", second) == 0
    assert second.removesuffix(">").rpartition("/")[2] in search.evidence(second, 1)


def test_a_narrow_scope_is_ranked_in_full_but_matches_weakly(demo):
    answer = demo.recommend("eigenvalues", discipline="Humanities")
    assert set(codes(answer)) == {"HI150", "PH340"}
    assert all(course.evidence for course in answer)
    assert answer.weak_match


@pytest.mark.parametrize("method", METHODS)
def test_only_questions_that_nothing_answers_are_weak(demo, method):
    flagged = [q for q in TAUGHT + NOT_TAUGHT if demo.recommend(q, method=method).weak_match]
    assert flagged == NOT_TAUGHT


def test_a_course_without_transcripts_is_recommended_from_its_description(university, folder):
    question = "beekeeping"
    assert university.recommend(question).weak_match
    university.import_files(folder({"courses.csv": BEES}))

    answer = university.recommend(question)
    assert (answer[0].code, answer[0].from_description, answer[0].evidence) == ("AG100", True, [])
    assert not answer.weak_match
    assert university.recommend(question, method="ragear").weak_match
    assert "AG100" not in codes(university.recommend("sorting algorithms", top=3))


def test_a_store_without_chunks_ranks_by_description(empty, folder):
    empty.import_files(folder({"courses.csv": BEES}))
    assert scores(empty, "bees") == {"AG100": 1}
    empty.import_files(folder({"courses.csv": "code,title\nMA1,Linear algebra\n"}))
    answer = empty.recommend("matrices and vectors")
    assert (codes(answer), answer.weak_match) == (["MA1", "AG100"], False)
    assert empty.recommend("qwfp zxcv arst").weak_match


def test_a_store_of_one_chunk_works_and_may_be_emptied(empty, folder):
    empty.import_files(folder(lecture("C1", "Cells", "Mitochondria make energy for the cell.")))
    answer = empty.recommend("mitochondria")
    assert (codes(answer), answer[0].score, answer.weak_match) == (["C1"], 1, False)
    assert empty.recommend("tiling a bathroom floor").weak_match
    empty.update("CLEAR ALL")
    assert empty.recommend("mitochondria").weak_match


def test_equal_courses_are_ordered_by_iri(empty, folder):
    for code in ("B", "A"):
        empty.import_files(folder({"courses.csv": f"code,title\n{code},Algebra\n"}, code))
    assert codes(empty.recommend("algebra")) == ["A", "B"]


def test_chinese_is_matched_by_its_words(empty, folder):
    texts = {
        "A": "今天我们讲供给与需求，以及市场价格。",
        "B": "今天我们讲递归函数，以及程序的求值。",
    }
    for code, text in texts.items():
        empty.import_files(
            folder(lecture(code, "Course", text), code), model="intfloat/e5-small-v2"
        )
    answer = empty.recommend("什么是递归")
    words = {course.code: answer.search.explain(f"<{course.iri}>")["words"] for course in answer}
    assert words["B"] > words["A"] == 0


def test_new_words_and_titles_count_from_the_very_next_write(university, folder):
    def matching(question):
        return np.count_nonzero(university.snapshot().search(question).question.word_match.spoken)

    university.import_files(
        folder(lecture("Z1", "Seminar", "Zorbling's lemma, as Zorbling proved it."))
    )
    answer = university.recommend("zorbling")
    assert (answer[0].code, answer.weak_match) == ("Z1", False)
    university.update(
        'DELETE { ?l rdfs:label "Part 1" } INSERT { ?l rdfs:label "Quuxology" } '
        'WHERE { ?l rdfs:label "Part 1" }'
    )
    assert matching("quuxology") == 1
    university.import_files(folder(lecture("Z1", "Seminar", "Today is cancelled.")))
    assert matching("zorbling") == 0


def test_small_writes_share_the_index_and_rank_as_a_rebuilt_one_does(
    university, folder, monkeypatch
):
    monkeypatch.setattr("rageear.retrieval.build._SMALL", 0)
    (before,) = university.snapshot().index.segments
    inode = (before.folder / "postings.npy").stat().st_ino
    university.import_files(folder(lecture("Z1", "Seminar", "Prices rise.", "Demand falls.")))
    university.update(
        'DELETE { ?c rg:text ?t } INSERT { ?c rg:text "Cancelled." } '
        'WHERE { [] rg:code "EC101" ; rg:hasLesson/rg:hasChunk ?c . ?c rg:text ?t }'
    )
    index = university.snapshot().index
    assert (index.segments[0].folder / "postings.npy").stat().st_ino == inode
    assert len(index.slots) < sum(len(segment.lesson_starts) for segment in index.segments)
    patched = scores(university, "prices, supply and demand")

    assert university.reindex().embedded == 0
    assert scores(university, "prices, supply and demand") == pytest.approx(patched, rel=1e-3)


def test_a_second_scope_reuses_the_work_on_the_question(demo):
    snapshot = demo.snapshot()
    first = snapshot.search("recursion", method="hybrid")
    second = snapshot.search("recursion", snapshot.index.scope(frozenset()), method="hybrid")
    assert second.question is first.question
    assert second.course(1) is None
