"""Pure checks: nothing here opens a socket or looks a name up."""

from ipaddress import ip_address

import pytest

from elicit_app import addresses
from elicit_app.core.question import callback_fault

pytestmark = pytest.mark.runs_once

PRIVATE_HOSTS = [
    *("127.0.0.1", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "127.0.0.1.", "１２７.０.０.１", "0"),
    *("localhost", "LOCALHOST.", "app.localhost", "printer.local", "db.internal", "intranet"),
    *("10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.64.0.1", "224.0.0.1", "192.0.0.192"),
    *("[::1]", "[::]", "[fe80::1]", "[fd00::1]", "[ff02::1]", "[fec0::1]", "[::127.0.0.1]"),
    *("[::ffff:127.0.0.1]", "[64:ff9b::10.0.0.1]", "[2002:7f00:1::]"),
]


@pytest.mark.parametrize("host", PRIVATE_HOSTS)
def test_private_hosts_are_refused_in_every_spelling(host):
    assert "ELICIT_WEBHOOK_ALLOW" in callback_fault(f"http://{host}/hook")


@pytest.mark.parametrize("host", ["example.com", "bücher.example", "8.8.8.8", "[2606:4700::1111]:8443"])
def test_public_hosts_pass(host):
    assert callback_fault(f"https://{host}/hook") == ""


@pytest.mark.parametrize(
    "url",
    ["ftp://a.example", "http://u:p@a.example", "http://a..b/", "http://a.example:99999", "http://%31/"],
)
def test_what_is_not_a_plain_web_link_is_refused(url):
    assert callback_fault(url)


@pytest.mark.parametrize(
    ("entry", "host", "port", "address", "expected"),
    [
        ("10.0.0.0/8", "ci.example", 80, "10.2.3.4", True),
        ("10.0.0.0/8", "ci.example", 80, "192.168.0.1", False),
        ("CI.example", "ci.example", 80, "10.2.3.4", True),
        ("ci.example", "evil.ci.example", 80, "10.2.3.4", False),
        ("127.0.0.1:9000", "localhost", 9000, "127.0.0.1", True),
        ("127.0.0.1:9000", "localhost", 9001, "127.0.0.1", False),
        ("[::1]:9000", "::1", 9000, "::1", True),
        ("::1", "localhost", 80, "127.0.0.1", False),
    ],
)
def test_an_allowance_opens_only_what_it_names(entry, host, port, address, expected):
    assert addresses.may_connect(host, port, ip_address(address), [addresses.allowance(entry)]) is expected


@pytest.mark.parametrize("entry", ["*", "http://ci.example", "ci.example/hook", "ci:port", "10.0.0.0/40"])
def test_a_bad_allowance_is_named(entry):
    with pytest.raises(ValueError, match="is not a host name"):
        addresses.allowance(entry)
