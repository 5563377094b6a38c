import pytest

from rageear.endpoint.pages import form

from .helpers import BEES_ALONE, LEARNING, codes, texts, words


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "ragear", "top": 7}, {"level": "Master"}, {"passed": "CS101,MA110,ST125"}],
)
def test_the_page_ranks_as_the_library_does(visit, campus, options):
    expected = [
        course.code for course in campus.recommend(LEARNING, **options) if course.good_match
    ]
    assert expected
    assert codes(visit("/", q=LEARNING, **options)) == expected


def test_a_result_shows_its_facts_and_its_three_factors(visit, campus):
    best = campus.recommend(LEARNING, method="ragear")[0]
    card = visit("/", q=LEARNING, method="ragear").select_one(".match")
    assert texts(card, ".facts li")[1:4] == [
        f"{best.credits:g} credits",
        *best.disciplines,
        *best.levels,
    ]
    factors = best.global_evidence, best.ranked_evidence, best.lesson_coverage
    assert texts(card, ".factors .figure") == [f"{factor:.3f}" for factor in factors]
    assert " ".join(best.why) in words(card)
    assert "Autumn" in texts(card, ".facts li")


def test_only_the_papers_score_is_called_a_product(visit):
    assert "the product of" in words(visit("/", q=LEARNING, method="ragear"))
    assert "the product of" not in words(visit("/", q=LEARNING, method="sump"))


def test_the_strip_raises_lessons_with_evidence_in_their_places(visit):
    strip = visit("/", **BEES_ALONE).select_one(".match .strip")
    places = {link["href"]: link.rect["x"] for link in strip.select("a")}
    assert places == {
        "/lesson/X1/1": "0.000%",
        "/lesson/X1/2": "25.000%",
        "/lesson/X1/3": "50.000%",
    }
    assert strip.line["pathlength"] == "4"


def test_a_closer_lesson_has_a_taller_bar(visit, campus):
    answer = campus.recommend(LEARNING)
    bars = visit("/", q=LEARNING).select_one(".strip").select("a")
    ranks = [answer.search.best_rank(f"<http://localhost:8000{bar['href']}>") for bar in bars]
    heights = [int(bar.rect["height"]) for _, bar in sorted(zip(ranks, bars, strict=True))]
    assert heights == sorted(heights, reverse=True)
    assert heights[0] > heights[-1]


def test_passages_open_each_kind_of_video_at_their_second(visit):
    card = visit("/", **BEES_ALONE).select_one(".match")
    assert {link["href"] for link in card.select(".watch")} == {
        "https://www.youtube.com/watch?v=abc&t=75s",
        "https://vimeo.com/123#t=3700s",
    }
    assert texts(card, ".time") == ["0:05"]  # the lesson whose link is javascript:


def test_a_course_without_passages_says_that_its_description_matched(visit):
    card = visit("/", q="Origami and paper folding", method="metadata").select_one(".match")
    assert "F1" in words(card.header)
    assert "You asked for it by its title." in words(card)
    assert not card.select(".strip, blockquote")


def test_a_blocked_course_shows_the_reason_and_the_route(visit):
    page = visit("/", q="neural networks and backpropagation", beginner="true")
    assert "AI410" not in codes(page)
    (blocked,) = [course for course in page.select(".blocked") if "AI410" in words(course.h3)]
    assert "Needs AI301 Machine Learning (grade 24 or better)" in words(blocked)
    stages = [texts(stage, ".code") for stage in blocked.select(".route li")]
    assert stages == [["CS101", "MA110", "ST125"], ["AI301"], ["AI410"]]


def test_a_weak_match_is_not_shown_as_a_confident_list(visit, campus):
    question = "best mascara and lipstick for a wedding"
    assert campus.recommend(question).weak_match
    page = visit("/", q=question)
    assert not page.select(".match")
    assert texts(page, "main h2")[:2] == ["Nothing matches well", "The nearest courses"]
    assert len(page.select(".rows > li")) == 5


def test_an_empty_result_offers_the_search_without_filters(visit):
    page = visit("/", q=LEARNING, min_credits=100)
    assert "This is taught, but not within these limits" in words(page)
    assert "Left out: 4 courses with no stated credits." in words(page)
    assert codes(visit(page.select_one(".notice a")["href"]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": "Mastr"}, "Master"),
        ({"passed": "CS999"}, "CS999"),
        ({"min_credits": "six"}, "must be a number"),
        ({"top": 10**6}, "past the limit"),
    ],
)
def test_a_mistake_is_explained_beside_the_form(visit, options, message):
    page = visit("/", 400, q=LEARNING, **options)
    assert message in words(page.select_one("[role=alert]"))
    assert page.select_one("#q")["value"] == LEARNING


def test_the_blanks_of_a_form_are_no_filters(visit):
    page = visit("/", q=LEARNING, min_credits="", max_credits=" ", passed="", beginner="false")
    assert codes(page) == codes(visit("/", q=LEARNING))
    assert not page.select(".removable")


def test_the_form_keeps_the_search_and_each_filter_can_be_removed(visit):
    page = visit("/", q=LEARNING, level="bachelor", passed="cs101, MA110", max_credits="7.5")
    assert [box["value"] for box in page.select("[checked]")] == ["Bachelor", "CS101", "MA110"]
    without = visit(page.select(".removable a")[2]["href"])
    assert texts(without, ".removable bdi") == ["At most 7.5 credits", "bachelor", "Passed MA110"]


def test_more_courses_is_offered_only_while_there_are_more_good_matches(visit):
    first = visit("/", q="computing")
    more = visit(first.find("a", string="More courses")["href"].partition("#")[0])
    assert codes(more)[:5] == codes(first)
    assert len(codes(more)) > 5
    assert not more.find("a", string="More courses")


def test_filters_and_examples_come_from_the_catalogue(visit, campus):
    page = visit("/")
    assert {"Arabic (1)", "Master (4)", "Computing (7)"} <= set(texts(page, ".ticks label"))
    rows = campus.query("SELECT ?title { [] a rg:Lesson ; rdfs:label ?title }")
    examples = texts(page, ".examples a")
    assert len(examples) == 5
    assert set(examples) <= {row["title"].value for row in rows}


@pytest.mark.usefixtures("no_workers")
def test_a_large_catalogue_takes_typed_codes(visit, monkeypatch):
    monkeypatch.setattr(form, "_MOST_COURSES", 3)
    (field,) = visit("/", q=LEARNING, passed="CS101;MA110").select("[name=passed]")
    assert field["value"] == "CS101, MA110"


def test_a_match_is_explained_in_words_and_the_rest_are_only_near(visit):
    page = visit("/", q="Augustus")
    assert codes(page) == ["HI150"]
    assert "“Augustus” comes up in 2 of its 4 lessons." in words(page.select_one(".match"))
    assert not page.select(".figure")
    assert page.select_one(".watch")["href"].endswith("/hi150/02.mp4#t=65")
    assert set(texts(page, "#nearest li p")) <= {
        "Its lectures never mention “Augustus”.",
        "Its description does not mention “Augustus”.",
    }
    assert "its video links lead to no recordings" in words(page)


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        ({"term": "Spring"}, "It runs in Autumn."),
        ({"passed": "HI150,CS101"}, "You have passed it."),
        ({"passed": "HI150", "max_credits": -1}, "It has 5 credits, and you have passed it."),
        ({"student": "S2"}, "It is outside your plan."),
    ],
)
def test_a_match_that_was_left_out_has_its_reason_and_a_link(visit, sign_in, limits, reason):
    sign_in()
    page = visit("/", q="ancient Rome", **limits)
    (row,) = page.select("#left-out li")
    assert (codes(page), reason in words(row)) == ([], True)
    assert codes(visit(row.select_one("p a")["href"])) == ["HI150"]


def test_a_blocked_match_is_not_called_no_match(visit):
    page = visit("/", q="chatbots", beginner="true")
    assert texts(page, ".blocked h3 .code") == ["AI420"]
    assert "Nothing matches well" not in words(page)


def test_a_course_that_a_pass_excludes_is_not_called_not_open_yet(visit):
    page = visit("/", q="ST120", passed="ST125")
    assert "It cannot be taken as well as ST125." in words(page.select_one("#left-out"))
    assert "ST120" not in texts(page, ".blocked h3 .code")


def test_the_search_without_filters_keeps_the_passes(visit):
    page = visit("/", q="ancient Rome", term="Spring", passed="CS101", beginner="true")
    assert texts(page, ".removable bdi") == ["Spring", "Passed CS101"]
    assert not page.select("[name=beginner][checked]")
    link = page.find("a", string="search without the filters")
    assert texts(visit(link["href"]), ".removable bdi") == ["Passed CS101"]


def test_suggested_topics_lead_out_of_a_dead_end(visit, sign_in):
    sign_in()
    links = visit("/", q="pastry recipes", level="Master", student="S2").select(".examples a")
    assert links
    for link in links:
        assert "level=" not in link["href"]
        assert "outside your plan" not in words(visit(link["href"]))


def test_a_filter_without_a_question_lists_its_courses(visit):
    assert texts(visit("/", discipline="Humanities"), "#listed .code") == ["HI150", "PH340"]


def test_narrower_disciplines_stand_under_their_broader_one(visit):
    labels = [box.parent for box in visit("/").select("[name=discipline]")]
    listed = [(words(label).partition(" (")[0], label.get("class")) for label in labels]
    start = listed.index(("Humanities", None))
    assert listed[start + 1 : start + 3] == [("History", ["depth-1"]), ("Philosophy", ["depth-1"])]


@pytest.mark.usefixtures("no_workers")
def test_a_filter_with_many_values_is_typed_and_they_are_suggested(visit, monkeypatch):
    monkeypatch.setattr(form, "_MOST_VALUES", 1)
    page = visit("/", q=LEARNING, level="Master")
    (box,) = page.select("[name=level]")
    assert box["value"] == "Master"
    assert [option["value"] for option in page.find(id=box["list"])("option")][-2:] == [
        "Bachelor",
        "Master",
    ]
