"""The pages in Italian and Japanese."""

import re

import pytest
from babel.messages.pofile import read_po
from bs4 import BeautifulSoup

from rageear.endpoint import create_app
from rageear.endpoint.pages.languages import LANGUAGES, TRANSLATIONS
from rageear.endpoint.pages.update_translations import texts as source_texts

from .helpers import LEARNING, texts

PAGES = [
    *("/", "/catalogue", "/adviser", "/sign-in", "/console", "/data-health", "/ontology", "/me"),
    *("/course/AI410", "/course/CS100", "/course/ST120", "/lesson/CS101/1", "/plan/DS", "/nothing"),
    *(f"/?q={LEARNING}&method={method}" for method in ("hybrid", "ragear", "sump")),
    *("/?q=neural+networks&beginner=true", "/?q=ancient+Rome&max_credits=3&language=en"),
    *("/?q=xyzzy", "/?q=Rome&min_credits=9&max_credits=3", "/?q=Rome&top=x", "/?max_credits=6"),
    *(
        "/?student=S2",
        "/?student=S3&q=neural+networks",
        "/?student=S2&q=programming",
        "/?student=x",
    ),
]
NAMES = {"RAGEAR", "SPARQL", "Turtle", "JSON", "LD", "RDF", "XML", "IRI", "UTC"}
DATA = "bdi, code, script, textarea, title, foreignobject, [dir=auto], [lang]:not(html)"


def marks(text):
    return sorted(re.findall(r"%\(\w+\)s|<[^>]+>", text))


@pytest.mark.parametrize("tag", LANGUAGES[1:])
def test_every_text_of_the_source_is_translated_with_its_values_and_markup(tag):
    with (TRANSLATIONS / f"{tag}.po").open("rb") as file:
        catalogue = read_po(file)
    assert "Model-translated" in catalogue.header_comment
    assert {entry.id for entry in catalogue if entry.id} == set(source_texts())
    for entry in filter(lambda entry: entry.id, catalogue):
        forms = entry.string if entry.pluralizable else [entry.string]
        assert len(forms) == (catalogue.num_plurals if entry.pluralizable else 1)
        for form in forms:
            assert form, entry.id
            assert marks(form) == marks(entry.id[0] if entry.pluralizable else entry.id)


@pytest.mark.parametrize("is_signed_in", [False, True])
def test_no_english_is_left_on_a_japanese_page_but_the_datas_own(
    client, sign_in, campus, is_signed_in
):
    if is_signed_in:
        sign_in()
    rows = campus.query("SELECT ?o { ?s rg:code|rg:offeredIn|rg:level ?o }")
    groups = campus.query("SELECT ?o { { [] a rg:ElectiveGroup ; rdfs:label ?o } }")
    own = NAMES.union(*(re.findall("[A-Za-z]+", row["o"].value) for row in [*rows, *groups]))
    for address in PAGES:
        response = client.get(address, headers={"Accept-Language": "ja"}, follow_redirects=True)
        page = BeautifulSoup(response.text, "html.parser")
        assert page.html["lang"] == "ja"
        for element in page.select(DATA):
            element.extract()
        spoken = [e[a] for a in ("aria-label", "placeholder") for e in page.select(f"[{a}]")]
        text = re.sub("“.*?”|「.*?」", "", " ".join([page.get_text(" "), *spoken]))
        assert set(re.findall("[A-Za-z]{2,}", text)) - own == set(), address


@pytest.mark.parametrize(
    ("accepted", "expected"),
    [("it-CH,en;q=0.5", "it"), ("de,ja;q=0.8,en;q=0.7", "ja"), ("it;q=0,fr", "en"), ("", "en")],
)
def test_the_browser_chooses_until_the_reader_does(client, accepted, expected):
    headers = {"Accept-Language": accepted}
    assert client.get("/", headers=headers).headers["Content-Language"] == expected
    assert "not applied" not in client.get("/?lang=it", headers=headers).text
    assert client.get("/catalogue", headers=headers).headers["Content-Language"] == "it"


def test_reasons_routes_numbers_and_plurals_are_translated(visit):
    page = visit("/", q="neural networks", beginner="true", lang="it")
    assert texts(page, ".blocked .reasons li")[0].startswith("Richiede ")
    assert texts(page, ".route .eyebrow")[0] == "Prima"
    facts = texts(visit("/catalogue"), ".facts li")
    assert {"7,5 crediti", "4 lezioni"} <= set(facts)


def test_json_is_the_same_in_any_language(client):
    address = "/recommend?q=neural+networks&passed=,"
    asked = client.get(f"{address}&lang=it", headers={"Accept-Language": "it"})
    assert asked.json == client.get(address).json
    assert asked.json["blocked"][0]["reasons"][0].startswith("needs ")


def test_a_label_is_shown_in_the_readers_language_where_it_has_one(university):
    university.update(
        """INSERT { ?c rdfs:label "Il mondo <romano>"@it ; rg:description "Da Romolo."@it .
                    ?d rdfs:label "Storia"@it-IT . <lesson/HI150/1> rdfs:label "Le origini"@it }
           WHERE { ?c rg:code "HI150" ; rg:discipline ?d }"""
    )
    app = create_app(university.versions.root, workers=1)

    def page(address):
        return app.test_client().get(address, headers={"Accept": "text/html"}).text

    for text in ("Il mondo &lt;romano&gt;", "Da Romolo.", "Storia", "Le origini"):
        assert text in page("/course/HI150?lang=it")
        assert text not in page("/course/HI150?lang=ja")
    assert all(text in page("/?q=Rome&lang=it") for text in ("Il mondo", "Storia", "Le origini"))
    app.extensions["rageear"].close()


def test_a_frame_keeps_its_language_in_a_cookie_of_its_own(client):
    framed = {"Sec-Fetch-Dest": "iframe"}
    cookie = client.get("/?lang=it", headers=framed).headers["Set-Cookie"]
    assert {"SameSite=None", "Secure", "Partitioned"} <= set(cookie.split("; "))
    assert client.get("/catalogue", headers=framed).headers["Content-Language"] == "it"
    assert client.get("/catalogue").headers["Content-Language"] == "en"
