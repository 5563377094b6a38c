"""A multilingual model on a slice of the real corpus, with no English left in the translations."""

import csv
import re

import pytest

import rageear

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TOKENIZERS, LISP = {"14", "15", "16"}, {"2"}
LESSONS = {
    **dict.fromkeys(["HF-NLP", "HF-NLP-FR", "HF-NLP-ZH"], TOKENIZERS),
    **dict.fromkeys(["6.001", "6.001-ZH"], LISP),
    **{code: {"3"} for code in ("14.01", "7.01", "PY4E", "DJ4E", "CA4E", "RES.6-012", "18.02")},
}
_ENGLISH_LINE = re.compile(r"^[^\u4e00-\u9fff\n]*[A-Za-z][^\u4e00-\u9fff\n]*\n", re.MULTILINE)


@pytest.fixture(scope="module")
def university(shared, tmp_path_factory):
    corpus, source = shared / "corpus", tmp_path_factory.mktemp("languages")

    def rows(name):
        return csv.DictReader((corpus / name).read_text(encoding="utf-8").splitlines())

    courses, lessons = [["code", "title", "language"]], [["course", "number", "transcript"]]
    for row in rows("courses.csv"):
        if row["code"] in LESSONS:  # bare titles, so that only the transcripts tell
            courses.append([row["code"], f"Course {len(courses)}", row["language"]])
    for row in rows("lessons.csv"):
        if row["number"] in LESSONS.get(row["course"], ()):
            path = corpus / row["transcript"]
            text, name = path.read_text(encoding="utf-8-sig"), f"{len(lessons)}{path.suffix}"
            if row["course"].endswith("-ZH"):
                text = _ENGLISH_LINE.sub("", text + "\n")
            (source / name).write_text(text, encoding="utf-8")
            lessons.append([row["course"], row["number"], name])
    for name, table in {"courses.csv": courses, "lessons.csv": lessons}.items():
        (source / name).write_text("\n".join(map(",".join, table)), encoding="utf-8")
    university = rageear.open(tmp_path_factory.mktemp("store") / "store")
    university.import_files(source, model=MODEL)
    return university


@pytest.mark.parametrize(
    ("question", "language", "expected"),
    [
        ("splitting text into words and subwords for a model", ["fr", "zh"], "HF-NLP-FR HF-NLP-ZH"),
        ("splitting text into words and subwords for a model", None, "HF-NLP HF-NLP-FR HF-NLP-ZH"),
        ("recursive and iterative processes", ["fr", "zh"], "6.001-ZH"),
        ("recursive and iterative processes", None, "6.001 6.001-ZH"),
        ("découper un texte en mots et en sous-mots pour un modèle", "en", "HF-NLP"),
        ("les processus récursifs et itératifs", "en", "6.001"),
        ("le budget d'un consommateur et les prix", None, "14.01"),
        ("把文本切分成单词和子词", "en", "HF-NLP"),
        ("递归过程和迭代过程", "en", "6.001"),
        ("消费者的预算和价格", None, "14.01"),
    ],
)
def test_a_question_finds_its_courses_in_other_languages(university, question, language, expected):
    answer = university.recommend(question, language=language, top=len(expected.split()))
    assert {course.code for course in answer} == set(expected.split())
    assert not answer.weak_match


@pytest.mark.parametrize("question", ["poser du carrelage dans une salle de bain", "怎样给马刷毛"])
def test_a_weak_match_is_flagged_in_any_language(university, question):
    assert university.recommend(question).weak_match
