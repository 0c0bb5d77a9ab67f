"""What the provider says and does, right and wrong."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.sign_on.parties import DISCOVERY, Visitor, account, words
from tests.support.proxies import Nginx, tls_in_front_of
from tests.support.server import Server
from tests.support.services import free_port
from tests.support.timing import eventually

pytestmark = pytest.mark.runs_once

BEGIN = "/accounts/sign-on/"


def test_each_attempt_has_its_own_state_nonce_and_challenge(server, visitor):
    first, second = (visitor.get(BEGIN, follow_redirects=False).next_request.url.params for _ in range(2))
    assert all(first[name] != second[name] for name in ("state", "nonce", "code_challenge"))
    assert (first["response_type"], first["code_challenge_method"]) == ("code", "S256")
    assert first["scope"] == "openid profile email groups"
    assert first["redirect_uri"] == f"{server.url}/accounts/sign-on/callback"


@pytest.mark.parametrize(
    ("fault", "logged"),
    [
        ({"token": {"claims": {"exp": 1_000_000_000}}}, "expired_token"),
        ({"token": {"claims": {"aud": ["elicit", "another"], "azp": "another"}}}, "'azp'"),
        ({"token": {"claims": {"sub": ""}}, "claims_in_token": True}, "subject"),
        ({"token": {"signature": "other key"}}, "bad_signature"),
        (
            {
                "token": {"signature": "none"},
                "replies": {DISCOVERY: {"id_token_signing_alg_values_supported": ["RS256", "none"]}},
            },
            "unsupported_algorithm",
        ),
        ({"replies": {"/me": {"sub": "someone-else"}}}, "UserInfo sub does not match"),
        ({"broken": {"path": "/token", "status": 200, "body": '{"access_token": "a"}'}}, "no ID token"),
        (
            {"broken": {"path": "/token", "status": 401, "body": '{"error": "invalid_client"}'}},
            "invalid_client",
        ),
        ({"broken": {"path": "/jwks", "status": 200, "body": "[]"}}, "could not be read"),
    ],
)
def test_a_reply_that_fails_a_check_signs_nobody_in(server, provider, visitor, linked, fault, logged):
    provider.arrange(**fault)
    page = visitor.sign_on(linked.subject)
    assert (page.status_code, visitor.name()) == (403, None)
    assert "could not be used" in words(page)
    assert logged in server.log.rpartition("A sign-on failed")[2]


def test_discovery_and_the_redirect_must_name_the_issuer(server, provider, visitor, linked):
    way_back = httpx.URL(visitor.way_back(linked.subject, visitor.get(BEGIN)))
    assert visitor.get(way_back.copy_set_param("iss", "http://localhost/other")).status_code == 403
    provider.arrange(replies={DISCOVERY: {"issuer": f"{provider.issuer}/"}})
    assert visitor.get(BEGIN).status_code == 403
    assert f"'{provider.issuer}/'" in server.log.rpartition("A sign-on failed")[2]


def test_a_providers_description_of_an_error_is_not_logged(server, provider, visitor, linked):
    body = '{"error": "invalid_grant", "error_description": "Unknown code c0ffee"}'
    provider.arrange(broken={"path": "/token", "status": 400, "body": body})
    assert "c0ffee" not in visitor.sign_on(linked.subject).text + server.log


@pytest.mark.parametrize("way", ["rotate", "secret_in_body", "claims_in_token"])
def test_new_keys_and_other_providers_habits(server, provider, linked, way):
    for arranged in ({}, {way: True}):
        provider.arrange(**arranged)
        visitor = Visitor(server)
        visitor.sign_on(linked.subject)
        assert visitor.name() == linked.user


def test_a_callback_works_only_in_the_browser_that_began_it(server, visitor, linked):
    way_back, other = visitor.way_back(linked.subject, visitor.get(BEGIN)), Visitor(server)
    other.get(BEGIN)
    assert (other.get(way_back).status_code, other.name()) == (400, None)
    visitor.get(way_back)
    assert visitor.name() == linked.user


def test_a_callback_that_is_reloaded_after_its_reply_was_lost_can_be_tried_again(server, visitor, linked):
    way_back, lost = visitor.way_back(linked.subject, visitor.get(BEGIN)), Visitor(server)
    lost.cookies.update(visitor.cookies)
    lost.get(way_back)
    assert ("Try again" in words(visitor.get(way_back)), visitor.name()) == (True, None)
    visitor.get(BEGIN)
    assert visitor.name() == linked.user


@pytest.mark.parametrize(
    "wanted",
    [
        "http://127.0.0.1:1/",
        "//127.0.0.1:1",
        "/\\127.0.0.1:1",
        "javascript:1",
        "inbox",
        BEGIN,
        "/" + "x" * 5000,
    ],
    ids=lambda wanted: wanted[:20],
)
def test_next_stays_on_this_site(visitor, linked, wanted):
    way_back = visitor.way_back(linked.subject, visitor.get(BEGIN, params={"next": wanted}))
    went_to = visitor.get(way_back, follow_redirects=False).headers["Location"]
    # Encoded, a backslash is only part of a path.
    assert went_to in ("/", "/%5C127.0.0.1:1")


def test_abandoned_attempts_do_not_pile_up(visitor, linked):
    for _ in range(8):
        visitor.get(BEGIN, params={"next": "/" + "," * 999}, follow_redirects=False)
    assert len(visitor.build_request("GET", BEGIN).headers["Cookie"]) < 7500
    visitor.sign_on(linked.subject)
    assert visitor.name() == linked.user


def test_a_sign_on_lasts_the_hours_that_are_set(visitor, linked):
    visitor.sign_on(linked.subject)
    [cookie] = [one for one in visitor.cookies.jar if one.name == "elicit_session"]
    assert cookie.expires - time.time() == pytest.approx(8 * 3600, abs=300)


@pytest.mark.parametrize("path", [DISCOVERY, "/token", "/jwks", "/me"])
def test_a_failing_provider_gives_a_calm_page_and_changes_no_groups(server, provider, linked, path):
    provider.person(linked.subject, groups=["oncall"])
    Visitor(server).sign_on(linked.subject)
    for fault in ({"hang_up": path}, {"broken": {"path": path, "status": 502, "body": "Bad gateway"}}):
        provider.arrange()
        visitor = Visitor(server)
        way_back = visitor.way_back(linked.subject, visitor.get(BEGIN, params={"next": "/rules"}))
        provider.arrange(**fault)
        page = visitor.get(way_back)
        assert (page.status_code, visitor.name()) == (503, None)
        assert "cannot be reached just now" in words(page)
        assert f'href="{BEGIN}?next=/rules"' in page.text
    assert account(server, linked.subject)["groups"] == ["oncall"]


def test_a_slow_provider_holds_no_thread(server, provider, linked):
    provider.arrange(stall=DISCOVERY)
    waiting = 12
    with ThreadPoolExecutor(waiting) as pool:
        begun = [pool.submit(Visitor(server).get, BEGIN, follow_redirects=False) for _ in range(waiting)]
        # More than the server has threads, and all are with the provider at once.
        eventually(lambda: provider.report()["stalled"] == waiting)
        assert Visitor(server).get("/accounts/login/").status_code == 200
        assert linked.respond(linked.ask(), content={"answer": "yes"}).status_code == 200
        assert not any(one.done() for one in begun)
        provider.arrange()
        assert {one.result().status_code for one in begun} == {302}


def test_a_server_starts_and_gives_up_calmly_without_its_provider(start_server, provider):
    issuer = f"http://127.0.0.1:{free_port()}"
    down = start_server(**provider.settings(ELICIT_OIDC_ISSUER=issuer))
    silent = start_server(**provider.settings(TEST_CONSTANTS="elicit_app.sign_on.provider._SECONDS=0.3"))
    provider.arrange(stall=DISCOVERY)
    for server, logged in ((down, "Cannot connect to 127.0.0.1"), (silent, "No reply within 0.3 s")):
        page = Visitor(server).get(BEGIN)
        assert (page.status_code, "cannot be reached just now" in words(page)) == (503, True)
        assert logged in server.log


def test_behind_nginx_across_processes_and_with_a_provider_on_https(tabs, provider, start_server, request):
    nginx, subject = Nginx(), provider.person()
    # For its certificate, which the provider uses too.
    nginx.configure([provider])
    url = f"https://127.0.0.1:{nginx.port}"
    with tls_in_front_of(provider.port, nginx.folder) as port:
        issuer = f"https://127.0.0.1:{port}"
        settings = provider.settings(ELICIT_OIDC_ISSUER=issuer, ELICIT_OIDC_JOIN="anyone")
        distrustful = start_server(**settings)
        trusted = shutil.copy(nginx.folder / "fullchain.pem", distrustful.data_dir)
        settings |= {"ELICIT_PUBLIC_URL": url, "ELICIT_LOG_LEVEL": "info", "SSL_CERT_FILE": trusted}
        first = start_server(**settings)
        # Not started until the first has sent the browser off.
        second = Server(first.data_dir, **settings)
        request.addfinalizer(second.close)
        provider.register(url)
        provider.arrange(behind_tls=issuer)
        assert Visitor(distrustful).get(BEGIN).status_code == 503
        assert "certificate" in distrustful.log

        nginx.configure([first, second])
        with nginx, (page := tabs.blank(ignore_https_errors=True)).context:
            provider.arrange(behind_tls=issuer, replies={DISCOVERY: {"jwks_uri": f"{provider.issuer}/jwks"}})
            assert page.goto(url + BEGIN).status == 403
            provider.arrange(behind_tls=issuer)
            # Under another of its names, whose cookies the public address would not get.
            page.goto(f"https://localhost:{nginx.port}{BEGIN}?next=/rules")
            [cookie] = [one for one in page.context.cookies() if one["name"].startswith("elicit_sign_on")]
            assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
            first.kill()
            second.start()
            page.get_by_label("Login").fill(subject)
            page.get_by_role("button", name="Continue").click()
            page.wait_for_url(f"{url}/rules")
            logs = first.log + second.log + "".join(path.read_text() for path in nginx.folder.glob("*log"))
    assert "/accounts/sign-on/callback" in logs and "jwks_uri is not an https address" in logs
    assert [secret for secret in provider.report()["secrets"] if secret in logs] == []
