import pytest

from rageear.errors import InputError
from rageear.evaluation.trec import read_questions


@pytest.mark.parametrize(
    "line",
    [
        'q-1\twhy "prices" rise',
        '"q-1"\t"why ""prices""\u00a0rise "\t\t\r\n',
        'Survey of 2026\t\n\nQuery ID\tQuestion\nq-1\twhy "prices" rise\nid\ttext',
        'Question;Asked by;ID\r\n;;\r\n"why ""prices""\nrise";Ada;q-1\r\n',
    ],
)
def test_a_question_reads_the_same_typed_or_from_a_spreadsheet(folder, line):
    assert read_questions(folder({"q.tsv": line}) / "q.tsv") == {"q-1": 'why "prices" rise'}


def test_an_unquoted_comma_does_not_cut_a_question_short(folder):
    with pytest.raises(InputError, match="row 2: it has more cells than the header"):
        read_questions(folder({"q.csv": "id,question\nq-1,prices, and wages"}) / "q.csv")


def test_a_third_column_is_not_taken_for_part_of_the_question(folder):
    with pytest.raises(InputError, match="line 1: expected an id"):
        read_questions(folder({"q.tsv": "q-1\tprices\ta remark"}) / "q.tsv")
