"""From wording to the rules in the store, and the review sheet."""

import csv
import io
import random

import pytest

from rageear.errors import InvalidData

from .helpers import graph, of_course, refusal, said, values

HEADER = "code,title,language,credits,prerequisites,corequisites,excludes\n"


@pytest.fixture
def load(empty, folder):
    """Import BIO 101 to 105, with the given cells of wording for some."""

    def run(name="source", titles=None, **wording):
        rows = io.StringIO()
        for number in range(101, 106):
            cells = wording.pop(f"b{number}", "")
            cells = [cells] if isinstance(cells, str) else cells
            title = (titles or {}).get(number, f"Part {number}")
            csv.writer(rows).writerow([f"BIO {number}", title, "en", 6, *[*cells, "", ""][:3]])
        return empty.import_files(
            folder({"courses.csv": HEADER + rows.getvalue()}, name), **wording
        )

    return run


def line(university, code):
    return next(line for line in university.rules() if line.course == code)


def read_as(university):
    """Without the whole wording, which a doubtful rule has as its condition to check."""
    lines = (line for line in university.rules() if line.course)
    rules = {x.course: x.read_as.removesuffix(f'"{x.wording}"' * bool(x.doubt)) for x in lines}
    return {code: rule.removesuffix(" and ") or "none" for code, rule in rules.items()}


def sheet(folder, *rows):
    text = io.StringIO()
    csv.writer(text).writerows([("course", "wording", "correction"), *rows])
    return folder({"rules.csv": text.getvalue()}, "sheet")


def open_after(university, *passed):
    return sorted(c.code[4:] for c in university.recommend("biology", passed=passed, top=9))


def test_a_doubtful_wording_bars_only_those_whom_every_reading_bars(empty, load):
    wording = "BIO 101 and BIO 102 or BIO 103"
    report = load(b105=wording, b104="BIO 101")
    assert "The rules of 1 course are in doubt" in said(report.notes)
    assert "105" in open_after(empty, "BIO 103")
    assert "105" not in open_after(empty, "BIO 101")
    assert of_course(empty, "BIO 105", "rg:toCheck") == [wording]
    assert [line.course for line in empty.rules()] == ["BIO 105", "BIO 104"]
    assert [row["code"].value for row in empty.query("doubtful-rules")] == ["BIO 105"]


def test_a_circle_is_opened_and_what_rests_on_it_is_kept(empty, load):
    load(b101="BIO 102 and BIO 105", b102="BIO 101", b103="BIO 102", b104="BIO 104")
    assert read_as(empty) == {
        "BIO 101": "BIO 105",
        "BIO 102": "none",
        "BIO 103": "BIO 102",
        "BIO 104": "none",
    }
    assert line(empty, "BIO 101").doubt == "It and BIO 102 would wait for each other."
    assert line(empty, "BIO 103").doubt == ""

    load(b101="BIO 105", b102="BIO 101")
    assert read_as(empty) == {"BIO 101": "BIO 105", "BIO 102": "BIO 101"}
    assert values(empty, "?c rg:doubt|rg:toCheck ?x") == []


def test_a_circle_in_rdf_is_refused_and_one_that_wording_closes_is_not(empty, load):
    def require(code, other):
        empty.update(
            "INSERT { ?c rg:requires [ a rg:Requirement ; rg:atLeast 1 ; "
            "rg:option [ a rg:Option ; rg:optionCourse ?o ] ] } "
            f'WHERE {{ ?c rg:code "{code}" . ?o rg:code "{other}" }}'
        )

    load()
    require("BIO 101", "BIO 102")
    with pytest.raises(InvalidData, match="Nobody could ever take it"):
        require("BIO 102", "BIO 101")
    load(b102="BIO 101")
    assert read_as(empty)["BIO 102"] == "none"
    assert of_course(empty, "BIO 101", "rg:requires/rg:option/rg:optionCourse/rg:code") == [
        "BIO 102"
    ]


@pytest.mark.parametrize("later", [{"b103": "BIO 101"}, {"b102": "BIO 101", "b103": "BIO 102"}])
def test_excluding_a_later_course_closes_only_the_earlier_one(empty, load, later):
    load(b101=["", "", "BIO 103"], **later)
    assert "103" in open_after(empty, "BIO 101", "BIO 102")
    assert "101" not in open_after(empty, "BIO 103")
    before = graph(empty)
    assert load(b101=["", "", "BIO 103"], **later, replace=True).updated == {}
    assert graph(empty) == before


def test_a_rule_that_needs_two_exclusive_courses_is_left_to_check(empty, load):
    load(b101=["", "", "BIO 102"], b102=["", "", "BIO 101"], b103="BIO 101 and BIO 102")
    assert "both BIO 101 and BIO 102, which exclude each other" in line(empty, "BIO 103").doubt
    assert open_after(empty, "BIO 101") == ["103", "104", "105"]


def test_the_other_columns_may_be_worded_too(empty, load):
    load(b105=["BIO 101. Corequisite: BIO 104", "BIO 102", "BIO 103, 900"])
    assert of_course(empty, "BIO 105", "rg:corequisite/rg:code") == ["BIO 102", "BIO 104"]
    assert of_course(empty, "BIO 105", "rg:excludes/rg:code") == ["BIO 103", "BIO 900"]
    report = load(b105=["BIO 101", "BIO 102"])
    assert (report.conflicts, report.notes, report.updated) == ([], [], {"course": 1})
    assert of_course(empty, "BIO 105", "(rg:corequisite|rg:excludes)/rg:code") == ["BIO 102"]


def test_a_new_title_changes_how_another_row_is_read(empty, load, folder):
    load(b105="Marine Ecology")
    report = empty.import_files(folder({"courses.csv": "code,title\nBIO 101,Marine Ecology"}, "b"))
    assert read_as(empty) == {"BIO 105": "BIO 101"}
    assert report.updated == {"course": 2}
    empty.withdraw_source(str(folder({}, "b")))
    assert read_as(empty) == {"BIO 105": '"Marine Ecology"'}


def test_a_correction_holds_until_the_wording_changes(empty, load, command, tmp_path):
    load(b105="BIO 101 and BIO 102 or BIO 103", b104="=BIO 101")
    command(empty, "rules", file := tmp_path / "review.csv")
    rows = list(csv.DictReader(io.StringIO(file.read_text("utf-8-sig"))))
    assert rows[-1]["wording"] == "'=BIO 101"
    rows[0]["correction"], rows[-1]["correction"] = "BIO 101 and (BIO 102 or BIO 103)", "BIO 102"
    with file.open("w") as text:
        csv.writer(text, delimiter=";").writerows([rows[0], *(row.values() for row in rows)])
    assert "may hold corrections" in command(empty, "rules", file).output

    assert empty.import_files(file).notes == []
    load(
        b105="BIO 101 and BIO 102 or BIO 103", b104="=BIO 101", titles={101: "Cells"}, replace=True
    )
    assert read_as(empty) == {"BIO 104": "BIO 102", "BIO 105": "BIO 101 and (BIO 102 or BIO 103)"}
    assert values(empty, "?c rg:doubt|rg:toCheck ?x") == []
    assert 'the correction "BIO 101 and (BIO 102 or BIO 103)" has lapsed' in said(
        load(b105="BIO 104").notes
    )
    assert read_as(empty) == {"BIO 105": "BIO 104"}


def test_a_reading_can_be_confirmed_and_a_correction_withdrawn(empty, load, folder):
    wording = "BIO 101, BIO 102 or BIO 103"
    load(b105=wording)
    before = graph(empty)
    empty.import_files(sheet(folder, ("bio105", wording, "OK")))
    assert line(empty, "BIO 105").doubt == ""
    assert read_as(empty) == {"BIO 105": "BIO 101 or BIO 102 or BIO 103"}
    empty.import_files(sheet(folder, ("BIO 105", wording, "")))
    assert graph(empty) == before


def test_a_correction_must_be_clear_and_be_for_the_present_wording(empty, load, folder):
    load(b105="BIO 101")
    (problem,) = refusal(empty, sheet(folder, ("BIO 105", "BIO 101", "BIO 101 and 102 or 103")))
    assert problem.startswith("rules.csv, row 2, course BIO 105: the correction is not clear")
    assert (
        '"yes" names no course' in refusal(empty, sheet(folder, ("BIO 105", "BIO 101", "yes")))[0]
    )
    report = empty.import_files(sheet(folder, ("BIO 105", "BIO 104", "none")))
    assert "the correction has no effect" in said(report.notes)
    assert read_as(empty) == {"BIO 105": "BIO 101"}


def test_what_the_sheet_says_can_be_copied_as_a_correction(empty, load, folder):
    load(
        b105="BIO 101 (min. B) or consent; 12 credits; an interview. Coreq: BIO 102",
        b104=["2 of BIO 101/102/103. Not open to students with credit for BIO 105"],
    )
    before = read_as(empty)
    empty.import_files(
        sheet(folder, *((x.course, x.wording, x.read_as) for x in empty.rules() if x.course))
    )
    assert read_as(empty) == before


def test_a_name_is_defined_once_for_all_courses(empty, load, folder):
    load(b103="Life Science (GIR)", b104="life science (GIR); graduate standing")
    assert [(x.wording.lower(), x.times) for x in empty.rules() if not x.course] == [
        ("life science (gir)", 2),
        ("graduate standing", 1),
    ]
    names = ("", "Life Science (GIR)", "BIO 101 or BIO 102"), ("", "graduate standing", "everyone")
    empty.import_files(sheet(folder, *names))
    assert read_as(empty) == dict.fromkeys(["BIO 103", "BIO 104"], "BIO 101 or BIO 102")

    empty.update(
        'DELETE { ?i rg:meaning ?old } INSERT { ?i rg:meaning "BIO 105" } '
        'WHERE { ?i rg:wording "Life Science (GIR)" ; rg:meaning ?old }'
    )
    assert read_as(empty) == dict.fromkeys(["BIO 103", "BIO 104"], "BIO 105")


def test_a_stewards_rule_outranks_new_wording_until_it_is_overwritten(empty, load):
    load(b105="BIO 101")
    empty.update(
        "DELETE { ?o rg:optionCourse ?old } INSERT { ?o rg:optionCourse ?new } "
        'WHERE { ?o rg:optionCourse ?old . ?new rg:code "BIO 102" }'
    )
    assert load(b105="BIO 101", b104="BIO 101").conflicts == []
    assert "course BIO 105, prerequisites: Both a steward" in said(load(b105="BIO 103").conflicts)
    assert read_as(empty) == {"BIO 105": "BIO 102"}
    load(b105="BIO 103", overwrite=True)
    assert read_as(empty) == {"BIO 105": "BIO 103"}


def test_the_parts_of_a_rule_that_a_steward_unlinked_do_not_mix_with_the_next(empty, load):
    load(b105="BIO 101")
    empty.update("DELETE WHERE { ?c rg:requires ?r }")
    load(b105="BIO 102", overwrite=True)
    assert read_as(empty) == {"BIO 105": "BIO 102"}


def test_a_minimum_that_nobody_could_be_held_to_is_left_to_check(empty, folder):
    table = "code,title,language,prerequisites\nAB101,A,en,60 credits\nAB102,B,en,AB101 >= 24\n"
    empty.import_files(folder({"courses.csv": table}))
    assert read_as(empty) == {"AB102": "AB101", "AB101": '"60 earned credits"'}
    assert "24 is not on a grade_scale" in line(empty, "AB102").doubt


def test_a_plan_may_name_a_course_that_only_wording_names(empty, folder):
    tables = {
        "courses.csv": "code,title,language,prerequisites\nAB101,A,en,zoo 900 or ZOO 901\n",
        "plans.csv": "plan,course\nP,ZOO 901\n",
    }
    empty.import_files(folder(tables))
    assert values(empty, "?e rg:entryCourse/rg:code ?x") == ["ZOO 901"]


def test_reasons_nest_as_the_wording_does(empty, load):
    load(b105="(BIO 101 and BIO 102) or (BIO 103 and BIO 104)", titles={105: "Whales"})
    (blocked,) = empty.recommend("Whales", passed=[]).blocked
    assert blocked.reasons == ["needs (BIO 101 and BIO 102) or (BIO 103 and BIO 104)"]
    (blocked,) = empty.recommend("Whales", passed=["BIO 101"]).blocked
    assert blocked.reasons == ["needs BIO 102 or (BIO 103 and BIO 104)"]
    assert [course.title for course in blocked.named] == ["Part 102", "Part 103", "Part 104"]


def test_no_tangle_of_rules_refuses_an_import(empty, folder):
    rng, rows = (
        random.Random(1),
        ["code,title,language,prerequisites,corequisites,excludes,equivalent"],
    )
    for world in range(100, 250):
        codes = [f"W{world}{n}" for n in range(6)]

        def some(chance, joint, codes=codes):
            return joint.join(rng.sample(codes, rng.randint(1, 2))) * (rng.random() < chance)

        for code in codes:
            closed = some(0.15, " or ")
            rule = some(0.5, rng.choice([" and ", " or "])) + f". Not after: {closed}" * bool(
                closed
            )
            same = rng.choice([other for other in codes if other != code]) * (rng.random() < 0.08)
            rows.append(",".join([code, "T", "en", rule, some(0.12, ";"), some(0.25, ";"), same]))
    source = folder({"courses.csv": "\n".join(rows)})
    assert empty.import_files(source).added == {"course": 900}
    assert empty.import_files(source, replace=True).version is None
