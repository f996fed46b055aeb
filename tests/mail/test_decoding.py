import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mailsorter.mail.decoding import decoded_header


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        (b" plain\r\n\t folded\r\n", "plain folded"),
        (b"=?ISO-8859-1?Q?d=E9j=E0_vu?= again", "déjà vu again"),
        (b"=?utf-8?q?a?=\n =?koi8-r?b?xME=?= b =?utf-8*en?q?c?=", "aда b c"),
        (b"=?utf-8?q?caf=C3?= =?UTF-8?b?qQ?=", "café"),
        ("=?utf-8?q?café?= über".encode(), "café über"),
        (b"J=?iso-8859-1?q?=F6?=rg", "Jörg"),
        (b"=?utf-8?q?two words?=", "two words"),
        (b"=?iso-2022-jp?b?GyRCRnwbKEI=?= =?iso-2022-jp?b?GyRCS1wbKEI=?=", "日本"),
        (b"=?made-up?q?a?= =?utf-8?x?b?=", "a =?utf-8?x?b?="),
        (b"gr\xfc\xdf", "grüß"),
    ],
)
def test_a_header_is_decoded(raw, text):
    assert decoded_header(raw) == text


labels = st.sampled_from([b"utf-7", b"utf-16", b"utf-32", b"hz", b"idna", b"hex", b"cp65001"])


@settings(derandomize=True, deadline=None)
@given(labels, st.sampled_from([b"b", b"q"]), st.binary(max_size=12) | st.just(b"+2AA-"))
def test_any_word_gives_text_that_can_be_stored(label, encoding, data):
    text = decoded_header(b"=?%s?%s?%s?=" % (label, encoding, data))
    assert text.encode().decode() == text
