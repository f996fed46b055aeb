"""Parameters and charsets, beside the standard library's reading of the same bytes."""

import base64
import encodings.aliases
import pkgutil
from email import message_from_bytes, policy
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailsorter.mail import mime

TEXT = "Паром уходит в полдень"
NOT_CHARSETS = {
    *("aliases", "charmap", "idna", "mbcs", "oem", "punycode", "rot_13", "undefined"),
    *("unicode_escape", "raw_unicode_escape"),
}


def letter(content_type, body):
    head = f"Content-Type: {content_type}\nContent-Transfer-Encoding: base64\n\n"
    return head.encode("latin-1") + base64.encodebytes(body)


def wrapped(parameters, boundary):
    inner = letter("text/plain; charset=utf-8", TEXT.encode()).decode()
    raw = f"Content-Type: multipart/mixed{parameters}\n\n--{boundary}\n{inner}--{boundary}--\n"
    return raw.encode("latin-1")


def ours(raw):
    return mime.parse(raw)[-1].text()


def theirs(raw):
    return list(message_from_bytes(raw, policy=policy.default).walk())[-1].get_content()


@st.composite
def spellings(draw, name, value, decoy):
    """One parameter in any of its forms, among comments and others that look like it."""
    gaps = st.sampled_from(["", " ", "\n\t", f" (; {name}={decoy}) ", r' (a (b) \) ") '])
    forms = st.sampled_from(["bare", "quoted", "escaped", "encoded"])
    cut = draw(st.integers(0, len(value) - 1))
    sections = {"*0": value[:cut], "*1": value[cut:]} if cut else {"": value}
    own = []
    for number, text in sections.items():
        key, form = draw(st.sampled_from([name, name.upper()])) if not cut else name, draw(forms)
        if form == "encoded" and number != "*1":
            number, text = number + "*", "us-ascii'en'" + quote(text, safe="")
        elif form == "escaped":
            text = f'"\\{text}"'
        elif form == "quoted" or not text.replace("-", "").isalnum():
            text = f'"{text}"'
        own.append(f"{key}{number}={draw(gaps) if '*' not in number else ''}{text}")
    decoys = [f"x-{name}={decoy}", f'{name}2="{decoy}"', rf'note="\"; {name}={decoy}; ("']
    others = draw(st.lists(st.sampled_from(decoys), unique=True))
    return "".join(f";{draw(gaps)}{one}{draw(gaps)}" for one in draw(st.permutations(own + others)))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.data(), st.sampled_from(["fence", "--=_Part.7", "a (b) c", "it's:50/50?"]))
def test_a_boundary_is_read_as_the_email_package_reads_it(data, boundary):
    raw = wrapped(data.draw(spellings("boundary", boundary, "decoy")), boundary)
    assert ours(raw) == TEXT
    if "'" not in boundary:  # The email package can take an apostrophe for the end of a charset.
        assert theirs(raw) == TEXT


@settings(derandomize=True, deadline=None, max_examples=200)
@given(spellings("charset", "koi8-r", "cp1251"))
def test_a_charset_is_read_as_the_email_package_reads_it(parameters):
    raw = letter("text/plain" + parameters, TEXT.encode("koi8-r"))
    assert ours(raw) == theirs(raw) == TEXT


@pytest.mark.parametrize(
    ("parameters", "boundary"),
    [
        ("; boundary=----=_Part/7", "----=_Part/7"),
        ("; boundary=two words ; a=b", "two words"),
        ("; boundary=one; boundary=two", "one"),
        ('; boundary="gr\xfcn"', "gr\xfcn"),
        ('; boundary="=?utf-8?q?a?="', "=?utf-8?q?a?="),
        ("; a==?utf-8?q?=3B_boundary=3Dno?=; boundary=yes", "yes"),
        (';; flag; boundary = "spaced " ;', "spaced"),
    ],
)
def test_a_sloppy_boundary_is_read_as_the_older_parser_reads_it(parameters, boundary):
    raw = wrapped(parameters, boundary)
    inner = message_from_bytes(raw).get_payload()
    assert ours(raw) == TEXT
    assert not boundary.isascii() or inner[0].get_payload(decode=True).decode() == TEXT


def test_every_name_that_python_has_for_a_charset_is_known():
    modules = {one.name: one.name for one in pkgutil.iter_modules(encodings.__path__)}
    for name, codec in (modules | encodings.aliases.aliases).items():
        if codec in NOT_CHARSETS or codec.endswith("_codec") or codec.startswith("_"):
            continue
        body = "Tea: é ř ğ ū ї қ ҷ λ ש ع ก 日本 한".encode(codec, "ignore")
        for label in (name.lower(), name.upper().replace("_", "-")):
            raw = letter(f'text/plain; charset="{label}"', body)
            assert ours(raw) == theirs(raw), label


@pytest.mark.parametrize(
    "disposition",
    [
        'attachment; x-filename=no; filename="Fähre (2).pdf" (scanned)',
        "attachment; filename*=iso-8859-1'de'F%E4hre%20%282%29.pdf",
        "attachment; filename*1=\" (2).pdf\"; filename*0*=utf-8''F%C3%A4hre",
        'attachment; filename="=?utf-8?q?F=C3=A4hre?= (2).pdf"',
    ],
)
def test_a_file_name_is_read_as_the_email_package_reads_it(disposition):
    raw = f"Content-Type: application/pdf; name=no\nContent-Disposition: {disposition}\n\n".encode()
    expected = message_from_bytes(raw, policy=policy.default).get_filename()
    assert mime.parse(raw)[0].filename == expected == "Fähre (2).pdf"


PIECES = ["; charset", "; name", "*", "*0", "*1", "=", "'", "%ff", "\xff", "\0", "utf-7", *'"()\\ ']


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_no_parameter_hides_plain_text(parameters):
    (part,) = mime.parse(letter("text/plain;" + parameters, b"Tea"))
    assert part.text() == "Tea"
    assert part.filename.encode().decode() == part.filename
