import csv

import pytest

from rageear import languages


@pytest.mark.parametrize(
    "titles",
    [
        ["Analisi 1", "Fisica", "Chimica", "Geometria"],
        ["Basi di dati", "Reti", "Diritto privato", "Storia moderna"],
        ["Lineare Algebra", "Datenbanken", "Strafrecht", "Statistik"],
        ["Cálculo", "Física", "Derecho civil", "Historia"],
        ["線形代数", "微分積分", "情報科学"],
        ["Алгебра", "Физика"],
    ],
)
def test_a_few_short_titles_together_show_that_they_are_not_english(titles):
    assert languages.other_than_english(titles, len(titles))


@pytest.mark.parametrize(
    "titles",
    [
        ["Algebra", "Botany", "Zoology", "Intro"],
        ["Geomorphology", "Biostatistics", "Intro Engrg Thermo", "Dir Stdy"],
        ["ACCT2101", "A", "X 1"],
        ["Littérature française", *(f"Modern History {n}" for n in range(40))],
    ],
)
def test_rare_words_and_one_foreign_title_show_nothing(titles):
    assert languages.other_than_english(titles, len(titles)) is None


@pytest.mark.parametrize(("name", "language"), [("itu", "tr"), ("mit", None), ("unsw", None)])
def test_real_catalogues_of_titles(shared, name, language):
    with (shared / "catalogues" / name / "courses.csv").open(encoding="utf-8") as file:
        titles = [row["title"] for row in csv.DictReader(file)]
    assert languages.other_than_english(titles, len(titles)) == language
