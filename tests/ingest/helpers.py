"""Small catalogues, and ways to look at what an import made of them."""

import io

import pytest
from openpyxl import Workbook
from pyoxigraph import CanonicalizationAlgorithm, Dataset

from rageear.errors import InvalidData


def vtt(text):
    return f"WEBVTT\n\n00:00:01.000 --> 00:00:04.000\n{text}\n"


ZOOLOGY = "ZO300,Zoology,3,en,,\n"
ZOOLOGY_LESSON = "ZO300,1,Whales,whales.vtt\n"
FILES = {
    "courses.csv": "code,title,credits,language,prerequisites,discipline\n"
    "AL100,Algebra,6,en,,Mathematics > Algebra\n"
    "BO200,Botany,7.5,en,AL100 and CH100,\n" + ZOOLOGY,
    "lessons.csv": "course,number,title,transcript\n"
    "AL100,1,Matrices,matrices.vtt\n"
    "BO200,1,Leaves,leaves.vtt\n" + ZOOLOGY_LESSON,
    "plans.csv": "plan,course,group\nP,AL100,\nP,BO200,Options\n",
    "students.csv": "id,name,plan\nS1,Student One,P\n",
    "results.csv": "student,course,status,term\n"
    "S1,CH100,passed,2025\nS1,AL100,failed,2025\nS1,AL100,enrolled,2026\n",
    "matrices.vtt": vtt("A matrix is a table of numbers."),
    "leaves.vtt": vtt("Leaves turn sunlight into sugar."),
    "whales.vtt": vtt("Whales are mammals of the sea."),
}


def workbook(sheets, edit=lambda book: None):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    edit(book)
    book.save(data := io.BytesIO())
    return data.getvalue()


def graph(university, *, students=True):
    """Every asserted quad, with blank nodes named by their content."""
    dataset = university.snapshot().dataset
    quads = Dataset(q for g in dataset.asserted_graphs(private=students) for q in dataset.graph(g))
    quads.canonicalize(CanonicalizationAlgorithm.UNSTABLE)
    return set(quads)


def values(university, pattern):
    """The values of ``?x``, sorted."""
    return sorted(row["x"].value for row in university.query(f"SELECT ?x {{ {pattern} }}"))


def of_course(university, code, path):
    return values(university, f'?c rg:code "{code}" . ?c {path} ?x')


def codes(university):
    return values(university, "?c a rg:Course ; rg:code ?x")


def correct(university, code, predicate, value):
    """A steward's own edit."""
    university.update(
        f"DELETE {{ ?c {predicate} ?old }} INSERT {{ ?c {predicate} {value} }} "
        f'WHERE {{ ?c rg:code "{code}" OPTIONAL {{ ?c {predicate} ?old }} }}'
    )


def move_whales(university, *, share=False):
    """A steward gives Zoology's lesson to Botany."""
    university.update(
        ("" if share else "DELETE { ?from rg:hasLesson ?l } ") + "INSERT { ?to rg:hasLesson ?l } "
        'WHERE { ?from rg:code "ZO300" ; rg:hasLesson ?l . ?to rg:code "BO200" }'
    )


def whales_courses(university):
    return values(university, '[ rg:code ?x ; rg:hasLesson/rdfs:label "Whales" ]')


def refusal(university, paths, **options):
    with pytest.raises(InvalidData) as refused:
        university.import_files(paths, **options)
    return [str(problem) for problem in refused.value.problems]


def said(problems):
    return "\n".join(map(str, problems))
