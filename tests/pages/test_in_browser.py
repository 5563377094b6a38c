"""The pages in headless Chromium, which is let reach nothing but the test's own server."""

import json
import shutil
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from rageear.endpoint.pages.console import YASGUI

from ..endpoint.servers import ADVISER_TOKEN, TOKEN, eventually, running
from .helpers import BEES, LEARNING

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect
expect.set_options(timeout=30_000)

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MODULES = Path(__file__).parent / "node_modules"
EDITOR_FILES = {YASGUI["script"]["src"], YASGUI["link"]["href"]}
NOWHERE_ELSE = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 900}

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH"),
    pytest.mark.skipif(not MODULES.is_dir(), reason="`npm install` has not run in tests/pages"),
]


@pytest.fixture(scope="module")
def site(campus, tmp_path_factory):
    store = shutil.copytree(campus.versions.root, tmp_path_factory.mktemp("site") / "store")
    with running(store, workers=1) as server:
        yield server.url


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[NOWHERE_ELSE])


@pytest.fixture
def tab(browser, site):
    """Opens a tab, whose ``outside`` lists what it asked of other hosts. Errors fail the test."""
    contexts, errors = [], []

    def open_tab(editor="served", **options):
        def stand_in(route):
            page.outside.append(route.request)
            if route.request.url not in EDITOR_FILES:
                route.fulfill(body="Another site")
                return
            file = MODULES / "@zazuko/yasgui/build" / route.request.url.rpartition("/")[2]
            body = file.read_bytes() + (b"/* changed */" if editor == "changed" else b"")
            kind = "text/css" if file.suffix == ".css" else "text/javascript"
            route.fulfill(
                body=body, content_type=kind, headers={"Access-Control-Allow-Origin": "*"}
            )

        contexts.append(browser.new_context(base_url=site, **options))
        contexts[-1].route(lambda url: not url.startswith(f"{site}/"), stand_in)
        page = contexts[-1].new_page()
        page.outside = []
        page.on("pageerror", errors.append)
        page.on("dialog", errors.append)
        page.on("console", lambda m: "Content Security Policy" in m.text and errors.append(m.text))
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert not errors


def codes(page):
    return page.locator(".match header .code")


def sign_in(page):
    page.goto("/adviser")
    page.get_by_label("The adviser’s token").fill(ADVISER_TOKEN)
    page.get_by_role("button", name="Sign in").click()
    expect(page.get_by_role("heading", name="Pick a student")).to_be_visible()


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"The Tab key does not reach {target}")


def run_in_editor(page, query=None):
    expect(page.locator("#editor .CodeMirror")).to_be_visible()
    if query:
        page.get_by_label("Query editor").focus()
        page.keyboard.press("Control+a")
        page.keyboard.insert_text(query)
    page.get_by_role("button", name="Run the query").click()


def test_a_student_searches_and_filters_without_scripts_or_other_hosts(tab, campus):
    page = tab(java_script_enabled=False)
    page.goto("/")
    page.get_by_label("What do you want to learn?").fill(LEARNING)
    page.get_by_role("button", name="Find courses").click()
    expect(codes(page)).to_have_text(
        [course.code for course in campus.recommend(LEARNING) if course.good_match]
    )

    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("Computing").check()
    page.get_by_text("Courses I have passed").click()
    page.get_by_label("CS101").check()
    page.get_by_role("button", name="Apply the passes").click()
    answer = campus.recommend(LEARNING, discipline="Computing", passed="CS101")
    assert answer.blocked
    expect(page.locator(".blocked h3 .code")).to_have_text([c.code for c in answer.blocked])
    assert parse_qs(urlsplit(page.url).query) == {
        "q": [LEARNING],
        "discipline": ["Computing"],
        "passed": ["CS101"],
    }
    assert not page.outside


def test_a_passage_leads_to_its_transcript_and_to_its_second_of_video(tab, campus):
    passage = campus.recommend(LEARNING)[0].evidence[0]
    page = tab()
    page.goto(f"/?q={LEARNING}")
    page.locator(".source").first.get_by_role("link", name=passage.lesson, exact=True).click()
    expect(page.locator(":target p")).to_have_text(passage.text)
    page.go_back()
    page.locator(".watch").first.click()
    expect(page).to_have_url(passage.quote_url)
    assert passage.quote_url.endswith(f".mp4#t={int(passage.quote_start)}")
    assert "referer" not in page.outside[0].headers


def test_an_adviser_signs_in_picks_a_student_and_runs_their_query(tab, campus):
    page = tab()
    sign_in(page)
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("link", name="Demo Student Two").click()
    expect(page.get_by_role("heading", name="Progress in Data Science")).to_be_visible()
    page.get_by_label("What does the student want to learn?").fill(LEARNING)
    page.keyboard.press("Enter")
    answer = campus.recommend(LEARNING, student="S2")
    expect(codes(page)).to_have_text([course.code for course in answer if course.good_match])

    page.get_by_role("link", name="Show the SPARQL").click()
    run_in_editor(page)
    expect(page.locator(".yasr tbody tr").first).to_contain_text(answer[0].iri)
    assert page.evaluate("localStorage.length") == 0
    assert not any("referer" in request.headers for request in page.outside)

    page.goto("/?student=S2")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("What do you want to learn?")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_the_editor_runs_queries_and_with_the_token_updates(tab):
    page = tab()
    page.goto("/console")
    page.get_by_role("link", name="external-prerequisites").click()
    page.wait_for_url("**example=*")
    run_in_editor(page)
    expect(page.locator(".yasr tbody td")).to_have_text(["MA100", "ST120"])
    assert {request.url for request in page.outside} == EDITOR_FILES

    update = 'INSERT DATA { <urn:note> rdfs:label "<b id=injected>" }'
    run_in_editor(page, update)
    expect(page.locator("#results")).to_contain_text("needs a token")
    page.get_by_label("Token, for an update").fill(TOKEN)
    run_in_editor(page)
    expect(page.locator("#results")).to_have_text("The update was made.")
    run_in_editor(page, "SELECT * { <urn:note> rdfs:label ?l . ?c rg:code 'F1' }")
    expect(page.locator(".yasr tbody")).to_contain_text("<b id=injected>")
    expect(page.locator("#injected, [href^='javascript:']")).to_have_count(0)


@pytest.mark.parametrize("options", [{"java_script_enabled": False}, {"editor": "changed"}])
def test_the_plain_form_works_without_scripts_or_with_an_editor_that_fails_its_hash(tab, options):
    page = tab(**options)
    sign_in(page)
    page.goto("/console")
    if "editor" in options:
        expect(page.get_by_text("The editor could not be loaded")).to_be_visible()
    page.locator("#query").fill("SELECT ?id { [] rg:studentId ?id } ORDER BY ?id")
    page.get_by_role("button", name="Run the query").click()
    expect(page.locator("#results td")).to_have_text(["S1", "S2", "S3", "S4"])


def test_the_pinned_editor_is_the_one_that_is_tested():
    installed = json.loads((MODULES / "@zazuko/yasgui/package.json").read_bytes())["version"]
    assert all(f"/yasgui@{installed}/" in address for address in EDITOR_FILES)


def test_everything_is_reached_by_keyboard(tab):
    page = tab()
    page.goto("/")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.insert_text(LEARNING)
    for control, key in [
        (page.get_by_text("Filters", exact=True), "Enter"),
        (page.get_by_label("Master"), "Space"),
        (page.get_by_role("button", name="Apply the filters"), "Enter"),
    ]:
        tab_to(page, control)
        page.keyboard.press(key)
    page.wait_for_url("**level=Master*")
    tab_to(page, page.locator(".why summary").first)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Best passage").first).to_be_visible()
    tab_to(page, page.get_by_role("link", name="Show the SPARQL"))
    page.keyboard.press("Enter")
    expect(page.locator("#editor .CodeMirror")).to_be_visible()
    tab_to(page, page.get_by_label("Query editor"))
    page.keyboard.press("Control+Enter")
    expect(page.locator(".yasr tbody tr").first).to_be_visible()
    tab_to(page, page.get_by_role("button", name="Run the query"))  # the editor is no trap


def test_markup_is_shown_as_text(tab):
    page = tab()
    page.goto(f"/?q={BEES} <b id=injected>&level=<i id=injected>")
    expect(page.locator(".match h3").first).to_contain_text("<img id=injected src=x")
    expect(page.locator(".match").first).to_contain_text("<script id=injected>alert(1)</script>")
    expect(page.locator("#injected")).to_have_count(0)


@pytest.mark.parametrize(
    ("code", "language", "direction"), [("JA1", "ja", "ltr"), ("AR1", "ar", "rtl")]
)
def test_other_scripts_get_their_language_and_direction(tab, code, language, direction):
    page = tab(viewport=PHONE)
    page.goto(f"/lesson/{code}/1")
    for text in (page.locator("h1 bdi"), page.locator(".transcript p")):
        expect(text).to_have_attribute("lang", language)
        expect(text).to_have_css("direction", direction)


@pytest.mark.parametrize(("scheme", "viewport"), [("light", DESKTOP), ("dark", PHONE)])
def test_every_page_passes_axe_and_fits_the_screen(tab, scheme, viewport):
    page = tab(color_scheme=scheme, viewport=viewport)
    page.add_init_script(path=MODULES / "axe-core/axe.min.js")
    faults = []

    def check(address=None):
        if address:
            page.goto(address)
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        found = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")
        for violation in found["violations"]:
            faults.append((page.url, violation["id"], violation["nodes"][0]["html"][:200]))
        if page.evaluate("document.documentElement.scrollWidth") > viewport["width"]:
            faults.append((page.url, "wider than the screen"))

    for address in (
        *("/", f"/?q={BEES}&top=2", "/?q=a&level=Mastr", "/?q=a&min_credits=99", "/adviser"),
        *("/catalogue", "/course/AI410", "/course/AR1", "/chunk/AI301/1/1", "/plan/DS"),
        *("/discipline/computing", "/requirement/AI410/1", "/ontology", "/nothing"),
    ):
        check(address)
    sign_in(page)
    check()
    check("/?q=neural networks&student=S2&top=2")
    check("/data-health")
    page.goto("/console")
    for query, shown in [(None, ".yasr tbody tr"), ("DESCRIBE rg:code", ".yasr_results > *")]:
        run_in_editor(page, query)
        expect(page.locator(shown).first).to_be_visible()
        check()
    assert not faults, "\n".join(map(str, faults))


def test_a_negative_bound_in_a_closed_panel_does_not_block_the_search(tab):
    page = tab()
    page.goto("/")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("At least").fill("-1")
    page.get_by_text("Filters", exact=True).click()
    page.get_by_label("What do you want to learn?").fill("ancient Rome")
    page.get_by_role("button", name="Find courses").click()
    expect(codes(page)).to_have_text(["HI150"])


def test_a_time_is_large_enough_for_a_finger(tab):
    page = tab(viewport=PHONE)
    page.goto("/?q=Augustus")
    assert page.locator(".watch").first.bounding_box()["height"] >= 44


@pytest.mark.parametrize("kept_whole", [True, False])
def test_after_going_back_the_ticks_are_those_of_the_results(browser, site, kept_whole):
    """Playwright turns off the cache that keeps whole pages, and loses track of those."""
    ignored = ["--disable-back-forward-cache"] * kept_whole
    with browser.browser_type.launch(
        executable_path=CHROMIUM, args=[NOWHERE_ELSE], ignore_default_args=ignored
    ) as own:
        page = own.new_page(base_url=site)
        tools = page.context.new_cdp_session(page)

        def evaluate(script):
            return tools.send("Runtime.evaluate", {"expression": script})["result"].get("value")

        page.goto("/?q=DNA")
        page.get_by_text("Filters", exact=True).click()
        page.get_by_label("Master").check()
        page.get_by_role("button", name="Apply the filters").click()
        page.wait_for_url("**level=Master**")
        evaluate("setTimeout(() => history.back(), 100)")  # so that the call itself can return
        back = "location.search == '?q=DNA' && document.readyState == 'complete'"
        assert eventually(lambda: evaluate(f"{back} && !document.querySelector(':checked')"))
