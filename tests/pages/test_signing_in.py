"""Each role signs in and out in Chromium: at a real provider, through nginx, and on the demo."""

import shutil
import socket
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

import rageear

from ..endpoint.servers import NGINX, free_port, nginx_with, running

playwright = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
expect = playwright.expect

HERE = Path(__file__).parent
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
ONLY_LOOPBACK = "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
GROUPS = {"member_groups": "people", "adviser_groups": "advising", "steward_groups": "data"}
NO_TOKENS = {"token": "", "adviser_token": ""}
ROLES = {"member": "Member", "student": "Student", "adviser": "Adviser", "steward": "Steward"}
SSO = """
map $cookie_sso $student { student S2; }
map $cookie_sso $groups { default people; adviser "people;advising"; steward "people;data"; }
server {
    listen 127.0.0.1:PORT;
    absolute_redirect off;
    proxy_set_header Host $http_host;
    proxy_set_header X-Remote-User $cookie_sso;
    proxy_set_header X-Student-Id $student;
    proxy_set_header X-Groups $groups;
    location /sso/in { add_header Set-Cookie "sso=$arg_as; Path=/"; return 302 /sign-in; }
    location /sso/out { add_header Set-Cookie "sso=; Path=/; Max-Age=0"; return 302 /; }
    location / { proxy_pass SERVER; proxy_bind 127.0.0.2; }
}
"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")


@pytest.fixture(scope="module")
def store(demo, tmp_path_factory):
    store = shutil.copytree(demo.versions.root, tmp_path_factory.mktemp("members") / "store")
    rageear.open(store).update('INSERT DATA { <course/HI150> rg:access "members" }')
    return store


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=[ONLY_LOOPBACK])


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        yield context.new_page()


class Site:
    """Ours is at 127.0.0.1 and the provider at localhost, which a browser takes for two sites."""

    def __init__(self, store):
        self.port, self._server, self._provider = free_port(), ExitStack(), ExitStack()
        self._settings = {"oidc_client_id": "courses", "oidc_client_secret": "a-secret", **GROUPS}
        self._settings |= {"oidc_issuer": f"http://localhost:{self.port}", **NO_TOKENS}
        self._store, self._own_port = store, free_port()
        self.restart()
        self.restart_provider()

    def restart(self):
        self._server.close()
        options = [f"--port={self._own_port}"]
        server = running(self._store, workers=1, options=options, **self._settings)
        self.url = self._server.enter_context(server).url

    def restart_provider(self):
        self.stop_provider()
        command = ["node", "provider.mjs", str(self.port), f"{self.url}/sign-in/callback"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        process = self._provider.enter_context(subprocess.Popen(command, cwd=HERE, **pipes))
        self._provider.callback(process.terminate)
        assert "ready\n" in process.stdout

    def stop_provider(self):
        self._provider.close()

    def close(self):
        self._provider.close()
        self._server.close()


@pytest.fixture(scope="module")
def site(store):
    if not (HERE / "node_modules" / "oidc-provider").is_dir():
        pytest.skip("`npm install` has not run in tests/pages")
    site = Site(store)
    yield site
    site.close()


def at_the_provider(page, account):
    page.get_by_placeholder("Enter any login").fill(account)
    page.get_by_placeholder("and password").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url("http://127.0.0.1:*/**")


def sign_in(page, site, account, start="/"):
    page.goto(site.url + start)
    page.locator(".account").get_by_role("link", name="Sign in").click()
    at_the_provider(page, account)


def rights(page, url):
    """What this browser gets, asked for as the site's own pages would."""
    page.goto(f"{url}/catalogue")

    def text(path):
        page.goto(url + path)
        return page.locator("main").inner_text()

    found = {
        "lecture": "Transcript" in (lesson := text("/lesson/HI150/1")) and len(lesson) > 1_000,
        "own": "Demo Student Two" in text("/?student=S2"),
        "others": "Demo Student One" in text("/?student=S1"),
    }
    form = {"update": "DELETE DATA { <urn:a> <urn:b> <urn:c> }"}
    headers = {"Sec-Fetch-Site": "same-origin"}
    found["write"] = page.request.post(f"{url}/sparql", form=form, headers=headers).ok
    return [right for right, has in found.items() if has]


def check_role(page, url, role):
    expect(page.locator(".who .badge")).to_have_text(ROLES[role])
    assert page.url.endswith("/me") == (role == "student")
    assert rights(page, url) == ["lecture", "own", "others", "write"][: list(ROLES).index(role) + 1]
    page.get_by_role("button", name="Sign out").click()
    expect(page.locator(".account").get_by_role("link", name="Sign in")).to_be_visible()
    assert rights(page, url) == []


@pytest.mark.parametrize("role", ROLES)
def test_each_role_signs_in_and_out_at_the_provider(page, site, role):
    sign_in(page, site, role)
    expect(page.locator(".who")).to_contain_text(f"Test {role}")
    check_role(page, site.url, role)


@pytest.mark.parametrize(
    ("account", "says"),
    [
        ("wrong-nonce", "could not be verified"),
        ("wrong-audience", "could not be verified"),
        ("wrong-issuer", "could not be verified"),
        ("wrong-signature", "could not be verified"),
        ("wrong-time", "had expired"),
        ("outsider", "none of the groups"),
    ],
)
def test_a_faulty_answer_gets_a_clear_page_and_no_access(page, site, account, says):
    sign_in(page, site, account)
    expect(page.locator("main")).to_contain_text(says)
    assert rights(page, site.url) == []


def test_a_wrong_state_gets_a_clear_page_and_no_access(page, site):
    start = page.request.get(f"{site.url}/sign-in", max_redirects=0).headers["location"]
    page.goto(start.replace("state=", "state=x"))
    at_the_provider(page, "steward")
    expect(page.locator("main")).to_contain_text("was not started in this browser")
    assert rights(page, site.url) == []


def test_cancelling_at_the_provider_says_so(page, site):
    page.goto(f"{site.url}/sign-in")
    page.get_by_role("link", name="Cancel").click()
    expect(page.locator("main")).to_contain_text("was cancelled")


def test_a_provider_that_is_down_is_named_and_its_new_key_works_at_once(page, site):
    sign_in(page, site, "member")
    site.stop_provider()
    assert rights(page, site.url) == ["lecture"]
    page.get_by_role("button", name="Sign out").click()
    page.locator(".account").get_by_role("link", name="Sign in").click()
    expect(page.locator("main")).to_contain_text("sign-in service does not answer")
    assert rights(page, site.url) == []

    site.restart_provider()
    sign_in(page, site, "member")
    assert rights(page, site.url) == ["lecture"]


def test_a_sign_in_outlasts_a_restart_and_holds_from_another_sites_link(page, site):
    sign_in(page, site, "student")
    site.restart()
    elsewhere = "http://localhost:1234/"
    link = f'<a href="{site.url}/me">Mine</a>'
    page.route(elsewhere, lambda route: route.fulfill(body=link, content_type="text/html"))
    page.goto(elsewhere)
    page.get_by_role("link").click()
    expect(page.locator(".student")).to_contain_text("Demo Student Two")


def test_signing_in_returns_to_the_page_with_what_was_typed(page, site):
    page.goto(f"{site.url}/?q=Augustus&level=Bachelor")
    expect(page.locator(".match").first).to_contain_text("are for members")
    page.locator("#q").fill("Augustus and the Senate")
    page.locator(".match").get_by_role("link", name="Sign in").first.click()
    at_the_provider(page, "member")
    assert page.url == f"{site.url}/?q=Augustus&level=Bachelor"
    expect(page.locator("#q")).to_have_value("Augustus and the Senate")
    expect(page.locator("blockquote").first).to_contain_text("Augustus")


def test_after_signing_out_the_provider_asks_again_and_a_copied_cookie_is_void(page, site):
    sign_in(page, site, "student")
    copied = page.context.cookies(site.url)
    page.get_by_role("button", name="Sign out").click()
    page.locator(".account").get_by_role("link", name="Sign in").click()
    expect(page.get_by_placeholder("Enter any login")).to_be_visible()
    page.context.add_cookies(copied)
    assert rights(page, site.url) == []


@pytest.fixture(scope="module")
def proxied(store, tmp_path_factory):
    """The addresses of nginx and of the server, which trusts nginx's alone."""
    if not NGINX:
        pytest.skip("nginx is not installed")
    with socket.socket() as probe:
        if probe.connect_ex(("127.0.0.2", free_port())) not in (0, 111):
            pytest.skip("127.0.0.2 is no loopback address here")
    headers = {"user_header": "X-Remote-User", "student_header": "X-Student-Id"}
    settings = headers | {"groups_header": "X-Groups", "sign_out_url": "/sso/out"}
    with running(store, workers=1, trusted_proxies="127.0.0.2", **settings, **GROUPS) as server:
        port = free_port()
        site = SSO.replace("PORT", str(port)).replace("SERVER", server.url)
        with nginx_with(site, tmp_path_factory.mktemp("nginx")):
            yield f"http://127.0.0.1:{port}", server.url


@pytest.mark.parametrize("role", ROLES)
def test_each_role_signs_in_and_out_through_nginx(page, proxied, role):
    page.goto(f"{proxied[0]}/sso/in?as={role}")
    check_role(page, proxied[0], role)


def test_a_header_that_the_proxy_did_not_set_opens_nothing(page, proxied):
    page.context.set_extra_http_headers({"X-Remote-User": "me", "X-Groups": "data"})
    assert rights(page, proxied[0]) == []
    assert rights(page, proxied[1]) == []
    expect(page.locator("main")).to_contain_text("did not come through the trusted proxy")


def test_each_role_can_be_tried_on_the_demo(page, store):
    with running(store, workers=1, options=["--demo-roles"], **NO_TOKENS) as server:
        for role, name in ROLES.items():
            page.goto(f"{server.url}/sign-in")
            page.get_by_role("button", name=name, exact=True).click()
            check_role(page, server.url, role)
