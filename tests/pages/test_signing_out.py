"""A sign-in ends on the server, and the browser keeps nothing of it."""

import os
import shutil
import stat
import time

import pytest

from ..endpoint.servers import ADVISER_TOKEN, eventually, running

COOKIE = "rageear_session"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@pytest.fixture
def records(monkeypatch, tmp_path):
    monkeypatch.setenv("RAGEEAR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "sign-ins"


def post(server, action, cookie=""):
    options = {"data": {"token": ADVISER_TOKEN}, "allow_redirects": False}
    response = server.request("POST", f"/{action}", cookies={COOKIE: cookie}, **options)
    return response.cookies.get(COOKIE)


def opens(server, cookie):
    return "Demo Student Two" in server.get("/adviser", {"Cookie": f"{COOKIE}={cookie}"}).text


def test_a_restart_keeps_a_live_sign_in_and_does_not_revive_an_ended_one(demo):
    with running(demo.versions.root, workers=1) as server:
        live, ended = post(server, "sign-in"), post(server, "sign-in")
        assert opens(server, ended)
        post(server, "sign-out", ended)
        assert not opens(server, ended)
    with running(demo.versions.root, workers=1) as server:
        assert (opens(server, live), opens(server, ended)) == (True, False)
        post(server, "sign-out", live)


def test_a_server_with_another_cache_folder_knows_no_sign_in(
    client, sign_in, monkeypatch, tmp_path
):
    sign_in()
    monkeypatch.setenv("RAGEEAR_CACHE", str(tmp_path))
    assert "Demo Student" not in client.get("/adviser").text


def test_signing_in_again_ends_the_earlier_sign_in(client, sign_in):
    sign_in()
    earlier = client.get_cookie(COOKIE).value
    sign_in()
    client.set_cookie(COOKIE, earlier)
    assert "Demo Student" not in client.get("/adviser").text


def test_a_record_is_its_owners_alone_and_holds_no_secret(client, sign_in, records):
    sign_in()
    (record,) = records.iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (records, record)] == [0o700, 0o600]
    for secret in (client.get_cookie(COOKIE).value, ADVISER_TOKEN):
        assert secret not in record.name + record.read_text()


def test_an_expired_sign_in_opens_nothing_and_is_swept_by_the_next(
    client, sign_in, records, monkeypatch
):
    monkeypatch.setattr("rageear.endpoint.identity.sign_ins._SWEEP_SECONDS", 0)
    sign_in()
    (old,) = records.iterdir()
    os.utime(old, (time.time() - 8 * 3600 - 5,) * 2)
    assert "Demo Student" not in client.get("/adviser").text
    client.delete_cookie(COOKIE)
    sign_in()
    assert not old.exists()


def test_a_sign_in_that_cannot_be_recorded_is_refused_with_the_cause(sign_in, records, caplog):
    records.parent.write_text("a file, where the folder should be")
    response = sign_in()
    assert (response.status_code, "Set-Cookie" in response.headers) == (503, False)
    assert "cannot write to its cache folder (RAGEEAR_CACHE)" in response.text
    assert (str(records) in caplog.text, str(records) in response.text) == (True, False)


def test_a_sign_out_that_cannot_be_recorded_says_so_and_clears_the_browser(
    client, sign_in, records
):
    sign_in()
    (record,) = records.iterdir()
    record.unlink()
    record.mkdir()  # which not even root can unlink
    response = client.post("/sign-out")
    assert (response.status_code, "would work until it expires" in response.text) == (503, True)
    assert client.get_cookie(COOKIE) is None


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
def test_going_back_after_signing_out_shows_no_student(demo):
    playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    with running(demo.versions.root, workers=1) as server, playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=CHROMIUM,
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
            ignore_default_args=["--disable-back-forward-cache"],
        )
        page = browser.new_page(base_url=server.url)
        # Playwright loses track of a page that comes from that cache, so ask the browser itself.
        tools = page.context.new_cdp_session(page)

        def evaluate(script):
            return tools.send("Runtime.evaluate", {"expression": script})["result"].get("value")

        def text_at(address):
            script = f"location.href == {address!r} && document.readyState == 'complete'"
            return eventually(lambda: evaluate(f"{script} && document.body.innerText"))

        for onward in ([], ["/adviser", "/?student=S1"], []):
            visited = [server.url + path for path in ["/?student=S2", *onward]]
            page.goto(visited[0])
            page.get_by_label("The adviser’s token").fill(ADVISER_TOKEN)
            page.get_by_role("button", name="Sign in").click()
            playwright.expect(page.get_by_text("Demo Student Two").first).to_be_visible()
            for address in visited[1:]:
                page.goto(address)
            page.get_by_role("button", name="Sign out").click()
            page.wait_for_url(f"{server.url}/")
            for address in reversed(visited):
                evaluate("history.back()")
                assert "Demo Student" not in text_at(address)
