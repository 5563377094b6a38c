"""The university's own name, logo, colours and links, and who may frame the pages."""

import re
from pathlib import Path

import pytest

from rageear.endpoint import create_app
from rageear.errors import InputError

MANUAL = Path(__file__).parents[2] / "docs" / "site.md"
LOGO = '<svg xmlns="http://www.w3.org/2000/svg"/>'


@pytest.fixture
def themed(demo, folder, monkeypatch):
    apps = []

    def start(files):
        monkeypatch.setenv("RAGEEAR_THEME", str(folder(files)))
        apps.append(create_app(demo.versions.root, workers=1))
        return apps[-1].test_client()

    yield start
    for app in apps:
        app.extensions["rageear"].close()


def test_the_manuals_theme_shows_on_the_pages(themed):
    toml = re.search(r"```toml\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1]
    client = themed({"theme.toml": toml, "logo.svg": LOGO, "theme.css": "h1 {}", "notes.txt": "x"})
    page = client.get("/catalogue").text
    for part in ("· Example University<", "/theme/logo.svg", "/theme.css", "/theme/theme.css"):
        assert part in page
    assert 'href="https://www.example.edu/privacy"' in page
    assert "Università di Esempio" in client.get("/catalogue?lang=it").text
    assert "#7a1f2b" in client.get("/theme.css").text
    with client.get("/theme/logo.svg") as logo:
        assert (logo.text, "default-src 'none'" in logo.headers["Content-Security-Policy"]) == (
            LOGO,
            True,
        )
    assert {client.get(f"/theme/{n}").status_code for n in ("notes.txt", "theme.toml")} == {404}


@pytest.mark.parametrize(
    ("toml", "says"),
    [
        ("name = Example", "line 1"),
        ('[colors]\naccent = "#123"', 'Did you mean "colours"'),
        ('[colours]\naccent = "red; }"', "must be a colour"),
        ('logo = "../logo.svg"', "has no image"),
        ('[[links]]\ntext = "x"\nurl = "javascript:1"', "begins with https"),
        ('[links]\ntext = "x"', "double brackets"),
        ('[[links]]\nurl = "https://a.example"', "needs a text"),
        ('name = { jp = "x" }', "languages: en, it, ja"),
        ("name = 1", "not a text"),
    ],
)
def test_a_faulty_theme_stops_the_start_with_the_cause(themed, toml, says):
    with pytest.raises(InputError, match=says):
        themed({"theme.toml": toml})


def test_only_the_listed_sites_may_frame_the_pages(client, monkeypatch):
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]
    monkeypatch.setenv("RAGEEAR_FRAME_ANCESTORS", "https://a.example/, https://*.b.example")
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "frame-ancestors https://a.example https://*.b.example" in policy
