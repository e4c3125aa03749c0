"""The pure decision. Nothing here opens a socket."""

from ipaddress import IPv6Address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolcrib.core.addresses import AddressRule, address_kind, may_connect, origin_of, parse_domain


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://Example.COM:443/a?b#c", "https://example.com"),
        ("http://example.com:443", "http://example.com:443"),
        ("http://example.com.:80?x=/", "http://example.com"),
        ("https://name:p@ss@example.com/", "https://example.com"),
        ("https://good.example#@other.example", "https://good.example"),
        ("https://straße.example", "https://xn--strae-oqa.example"),
        ("http://[0:0::1]:8080", "http://[::1]:8080"),
        ("http://0x7f.1:81", "http://127.0.0.1:81"),
        ("http://１２７。0。0。1", "http://127.0.0.1"),
    ],
)
def test_origins_are_normalised(url, origin):
    assert origin_of(url) == origin


@pytest.mark.parametrize(
    "url",
    ["", "/a", "example.com", "ftp://a", "file:///a", "http://", "http://a:0", "http://a:70000", "http://a b",
     "http://a\\@b", "http://[::1", "http://[1]x", "http://1.2.3.999", "http://{tenant}.example", "http://%61"],
)  # fmt: skip
def test_what_is_no_http_origin_is_refused(url):
    with pytest.raises(ValueError):
        origin_of(url)


@pytest.mark.parametrize(
    ("kind", "hosts"),
    [
        ("public", "93.184.216.34 2606:4700::1111 64:ff9b::5db8:d822"),
        (
            "private",
            "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.0.1 100.64.0.1 ::1 :: fd12::1 a.localhost",
        ),
        ("closed", "169.254.0.1 fe80::1%eth0 100.100.100.200 168.63.129.16 fd00:ec2::254 224.0.0.1"),
        (None, "example.com 1.2.3.4.example 0xzz"),
    ],
)
def test_kinds_of_address(kind, hosts):
    for host in hosts.split():
        assert address_kind(host) == kind, host
        assert may_connect(host, private=False) == (kind == "public")
        assert may_connect(host, private=True) == (kind in ("public", "private"))


@given(st.one_of(*(st.ip_addresses(network=n) for n in ("0.0.0.0/0", "127.0.0.0/8", "169.254.0.0/16"))))
def test_every_spelling_gets_the_same_decision(address):
    number, (a, b, c, d) = int(address), address.packed
    spellings = [
        str(number),
        hex(number),
        f"0{a:o}.0{b:o}.0{c:o}.0{d:o}",
        f"{a}.{number & 0xFFFFFF}",
        f"::ffff:{address}",
        f"[::{address}]",
        f"64:ff9b::{address}",
        str(IPv6Address(0x2002 << 112 | number << 80)),
        str(IPv6Address(0x20010000 << 96 | number ^ 0xFFFFFFFF)),
    ]
    assert {address_kind(spelling) for spelling in spellings} == {address_kind(str(address))}


def test_a_toolkit_reaches_its_own_origins():
    reach = AddressRule(("https://a.example", "http://b.example"), ("http://b.example",))
    assert reach.allows("https://a.example") == "public"
    assert reach.allows("http://b.example") == "private"
    assert reach.allows("http://a.example") is None
    assert reach.allows("https://a.example:8443") is None


@pytest.mark.parametrize(
    ("entry", "origin", "rule"),
    [
        ("Example.com", "https://example.com:8443", "private"),
        ("example.com", "https://www.example.com", None),
        ("*.example.com", "https://a.b.example.com", "public"),
        ("*.example.com", "https://example.com", None),
        ("*.example.com", "https://notexample.com", None),
        ("example.com:443", "https://example.com", "private"),
        ("example.com:443", "http://example.com", None),
        ("https://example.com/", "http://example.com:443", None),
        ("[::1]:81", "http://[::1]:81", "private"),
        ("*", "http://anything.example", "public"),
        ("", "http://anything.example", None),
    ],
)
def test_allowed_domains(entry, origin, rule):
    assert AddressRule(domains=(entry,), private_domains=True).allows(origin) == rule
    assert AddressRule(domains=(entry,)).allows(origin) == (rule and "public")


def test_a_domain_with_a_path_is_not_read_as_the_whole_host():
    with pytest.raises(ValueError, match="write a host"):
        parse_domain("example.com/public")
