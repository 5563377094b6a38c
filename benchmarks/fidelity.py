"""What the speed costs: recall against exact search, and nDCG against float32 vectors."""

import random
from statistics import fmean

import numpy as np

from benchmarks.measure import note
from benchmarks.subject import catalogue_of, read_questions
from rageear.retrieval.search import CHUNKS


def english_courses(university):
    return sorted(str(row[0]) for row in university.query('SELECT ?c { ?c rg:language "en" }'))


def recall(subject):
    """Over random scopes, and over scopes of neighbouring courses, which share their subjects."""
    snapshot, rng = subject.university.snapshot(), random.Random(0)
    index, courses = snapshot.index, english_courses(subject.university)
    questions = np.array([snapshot.encoder().question(text) for text in subject.questions])
    exact = np.concatenate([questions @ segment.vectors.T for segment in index.segments], axis=1)
    for share in (0, 0.04, 0.25, 0.5, 0.8, 0.95, 1):
        size, recalls = max(1, round(share * len(courses))), []
        for number, (question, similarities) in enumerate(
            zip(subject.questions, exact, strict=True)
        ):
            start = rng.randrange(len(courses) - size + 1)
            scope = rng.sample(courses, size) if number % 2 else courses[start : start + size]
            lessons = {lesson for course in scope for lesson in index.layout.courses[course]}
            spans = index.spans[
                [index.lesson_numbers[n] for n in lessons & index.layout.lessons.keys()]
            ]
            best = np.sort(np.concatenate([similarities[start:stop] for start, stop in spans]))[
                -CHUNKS:
            ]
            rows, _ = snapshot.search(question, index.scope(frozenset(scope))).hits
            # By similarity, since a repeated text has several rows that are all as good.
            recalls.append((similarities[rows] >= best[0] - 1e-6).sum() / len(best))
        note(f"recall of {CHUNKS} chunks, {size:,} courses in scope", f"{fmean(recalls):.3f}")


def ndcg(subject):
    """Here the reference embeds only the questions. The import benchmark compares on a slice."""
    if subject.name == "corpus":
        university = subject.university
        data = catalogue_of(university.snapshot(), english_courses(university))
        compare("with the reference on our chunk vectors", subject, university, *data)


def compare(name, subject, university, catalogue, vectors):
    import ir_measures

    from benchmarks.reference import Reference

    reference = Reference(catalogue, vectors)
    measure = ir_measures.nDCG @ 5
    qrels = list(ir_measures.read_trec_qrels(str(subject.corpus / "student-qrels.txt")))
    ours, theirs = {}, {}
    for key, question in read_questions(subject.corpus).items():
        answer = university.recommend(question, method="ragear", language="en")
        ours[key] = {course.code: course.score for course in answer}
        theirs[key] = {course["code"]: course["score"] for course in reference.recommend(question)}
    values = (ir_measures.calc_aggregate([measure], qrels, run)[measure] for run in (ours, theirs))
    note(f"nDCG@5 of `ragear`, {name}", "{:.3f}; the reference has {:.3f}".format(*values))
