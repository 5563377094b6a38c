import pytest

from rageear.catalogue.students import find_students

from ..endpoint.servers import ADVISER, ADVISER_TOKEN, TOKEN
from .helpers import LEARNING, codes, texts, words

COOKIE = "rageear_session"
PRIVATE_PAGES = ["/adviser", "/?student=S2", "/?q=networks&student=S2", "/console?q=a&student=S2"]


def sees_students(client, **headers):
    return "Demo Student Two" in client.get("/adviser", headers=headers).text


@pytest.mark.parametrize("address", PRIVATE_PAGES)
def test_the_public_is_asked_to_sign_in_and_cannot_tell_who_exists(client, address):
    known, unknown = client.get(address), client.get(address.replace("S2", "S9"))
    assert 'type="password"' in known.text
    assert "Demo Student" not in known.text
    assert (known.status_code, known.text.replace("S2", "S9")) == (
        unknown.status_code,
        unknown.text,
    )


@pytest.mark.parametrize(
    "student", ["student=&student=S2", "student=%20S2", "student=S1&student=S2"]
)
@pytest.mark.parametrize("path", ["/", "/console"])
def test_no_spelling_of_the_parameter_gets_past_the_sign_in(client, path, student):
    assert client.get(f"{path}?q=networks&{student}").status_code == 403


@pytest.mark.parametrize("address", [*PRIVATE_PAGES, "/data-health"])
def test_private_pages_are_never_cached_or_sent_as_a_referrer(client, sign_in, address):
    sign_in()
    response = client.get(address)
    assert response.status_code == 200
    assert "no-store" in response.headers["Cache-Control"]
    assert response.headers["Referrer-Policy"] == "same-origin"


@pytest.mark.parametrize("address", ["/", "/?q=nets", "/catalogue", "/course/CS101", "/plan/DS"])
def test_a_page_says_who_is_signed_in_and_so_is_not_cached(client, sign_in, address):
    public = client.get(address)
    sign_in()
    own = client.get(address, headers={"If-None-Match": public.headers.get("ETag", "")})
    assert ("Sign out" in public.text, "Sign out" in own.text) == (False, True)
    assert "no-store" in own.headers["Cache-Control"]


def test_an_adviser_finds_a_student_by_name_or_id(visit, sign_in):
    sign_in()
    assert len(visit("/adviser").select(".rows a")) == 4
    for wanted in ("two", "s2"):
        assert texts(visit("/adviser", find=wanted), ".rows a") == ["S2 Demo Student Two"]
    assert "No student’s name" in words(visit("/adviser", find='" } ?x ?y ?z #'))


def test_finding_ignores_accents_apostrophes_and_word_order_and_ids_sort_by_number(
    university, folder
):
    rows = ['Z10,"Müller, Anna"', "Z9,José O’Brien", "Z100,Søren Groß", "Z2,山田 太郎"]
    university.import_files(folder({"students.csv": "\n".join(["id,name", *rows])}))
    dataset = university.snapshot().dataset
    for wanted, expected in {
        "z": ["Z2", "Z9", "Z10", "Z100"],
        "Anna Müller": ["Z10"],
        "muller,anna": ["Z10"],
        "jose": ["Z9"],
        "obrien": ["Z9"],
        "O'Brien": ["Z9"],
        "gross soren": ["Z100"],
        "山田": ["Z2"],
        "Anna O'Brien": [],
    }.items():
        assert [student.id for student in find_students(dataset, wanted)[0]] == expected, wanted


def test_an_adviser_sees_recommendations_and_progress(visit, sign_in, campus):
    sign_in()
    page = visit("/", q=LEARNING, student="S2")
    assert codes(page) == [c.code for c in campus.recommend(LEARNING, student="S2") if c.good_match]
    compulsory = page.select_one(".part")
    assert "19.5 of 34.5 required credits earned, and 7.5 under way" in words(compulsory)
    standing = dict(zip(texts(page, ".part .code"), texts(page, ".part .badge"), strict=True))
    assert standing["CS101"] == "Passed"  # through its equivalent, CS100
    assert standing["CS201"] == "Under way"
    assert (standing["AI301"], standing["AI410"]) == ("Can take now", "Not open")


def test_a_token_in_the_header_opens_the_same_pages(client):
    assert sees_students(client, **ADVISER)


@pytest.mark.parametrize("token", [ADVISER_TOKEN, TOKEN])
def test_the_cookie_is_guarded_and_holds_no_token(client, sign_in, token):
    header = sign_in(token).headers["Set-Cookie"]
    assert {"HttpOnly", "SameSite=Lax", "Max-Age=28800"} <= set(header.split("; "))
    assert token not in header
    assert sees_students(client)


def test_the_cookie_opens_nothing_but_the_pages(client, sign_in):
    sign_in(TOKEN)
    json = {"Accept": "application/json"}
    assert client.get("/recommend?q=networks&student=S2", headers=json).status_code == 401
    assert not client.get("/sparql?query=ASK{?s a rg:Student}", headers=json).json["boolean"]
    assert client.post("/sparql", data={"update": "CLEAR ALL"}).status_code == 401
    for path in ("/console", "/console/results"):
        assert client.post(path, data={"query": "CLEAR ALL"}).status_code == 400


@pytest.mark.parametrize("token", ["", "wrong", "é" * 50])
def test_a_wrong_token_sets_no_cookie(sign_in, token):
    response = sign_in(token)
    assert response.status_code == 403
    assert "Set-Cookie" not in response.headers


def test_a_sign_in_ends_with_signing_out(client, sign_in):
    sign_in()
    client.post("/sign-out")
    assert not sees_students(client)


def test_a_sign_in_ends_when_the_token_changes(client, sign_in, monkeypatch):
    sign_in()
    monkeypatch.setenv("RAGEEAR_ADVISER_TOKEN", "another-token-for-the-adviser")
    assert not sees_students(client)


def test_a_changed_cookie_is_void(client, sign_in):
    sign_in()
    client.set_cookie(COOKIE, "x" + client.get_cookie(COOKIE).value)
    assert not sees_students(client)


def test_another_site_can_neither_use_nor_change_a_sign_in(client, sign_in):
    sign_in()
    foreign = {"Sec-Fetch-Site": "same-site"}
    assert not sees_students(client, **foreign)
    for action in ("sign-in", "sign-out"):
        response = client.post(f"/{action}", headers=foreign, data={"token": TOKEN})
        assert response.status_code == 403
    assert sees_students(client)


@pytest.mark.parametrize("onward", ["//a.example", "/\\a.example", "https://a.example", "/?a\nb"])
def test_signing_in_never_leads_to_another_site(sign_in, onward):
    assert sign_in(next=onward).headers["Location"] == "/adviser"


def test_signing_in_leads_back_to_the_page_that_asked(visit, sign_in):
    onward = visit("/?q=a+b&student=S2", 403).select_one("[name=next]")["value"]
    assert sign_in(next=onward).headers["Location"] == "/?q=a+b&student=S2"


def test_with_no_token_set_nobody_signs_in(visit, sign_in, monkeypatch):
    monkeypatch.delenv("RAGEEAR_TOKEN")
    monkeypatch.delenv("RAGEEAR_ADVISER_TOKEN")
    assert "RAGEEAR_ADVISER_TOKEN" in words(visit("/adviser"))
    assert sign_in("").status_code == 403


def test_behind_a_proxy_the_cookie_is_secure_and_keeps_to_the_prefix(client):
    proxy = {"X-Forwarded-Proto": "https", "X-Forwarded-Prefix": "/courses"}
    response = client.post("/sign-in", headers=proxy, data={"token": ADVISER_TOKEN})
    assert {"Secure", "Path=/courses/"} <= set(response.headers["Set-Cookie"].split("; "))
    assert response.headers["Location"] == "/courses/adviser"
