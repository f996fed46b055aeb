import pytest

from mailsorter.mail import html
from mailsorter.mail.html import read_page


def text_of(markup):
    return read_page(markup, 10_000).text


HIDING_STYLES = [
    *("display:none", "DISPLAY : None !important; display:block", "dis/**/play:none"),
    *(r"d\69splay:n\one", "visibility:hidden", "opacity:0", "opacity:.02", "opacity:0%"),
    *("font-size:0", "font-size:1px", "font-size:0.05em", "font-size:1pt", "font:0/0 a"),
    *("font:bold 1px Arial", "max-height:0;overflow:hidden", "width:0px;overflow-x:hidden"),
    *("position:absolute;left:-9999px", "position:fixed;top:-100em", "text-indent:-9999px"),
    *("position:absolute;left:5000px", "margin-left:-2000px", "clip:rect(0,0,0,0)"),
    *("clip-path:inset(100%)", "transform:scale(0)", "color:#fff", "color:#FEFEFE", "color:white"),
    *("color:rgb(255, 255, 255)", "color:hsl(0 0% 100%)", "color:transparent", "color:#0000"),
    *("color:rgba(0,0,0,0)", "color:navy;background:#000080", "background-color:black"),
]
SHOWING_STYLES = [
    *("display:none;display:block", "opacity:0.6", "font-size:9px", "font-size:small"),
    *("font:400 1em/0 Arial", "height:0", "max-height:50%;overflow:hidden", "left:-9999px"),
    *("color:#ccc", "color:#fff;background:#06c", "color:#fff;background:url(a.png)"),
    *("color:#fff;background-color:var(--brand)", "color:var(--ink)", "mso-hide:all"),
    *("color:#fff;background:rgba(0,0,0,.5)", "border-color:#fff", "line-height:0"),
    *("background:transparent", "transform:scale(0.9)", "font-size:-1"),
]


@pytest.mark.parametrize("style", HIDING_STYLES)
def test_a_style_hides_text_inline_or_from_a_sheet(style):
    assert text_of(f'<div style="{style}">un<b>seen</b></div>seen') == "seen"
    assert text_of(f"<style>.a{{{style}}}</style><div class='z a'>unseen</div>seen") == "seen"


@pytest.mark.parametrize("style", SHOWING_STYLES)
def test_an_honest_style_hides_nothing(style):
    assert text_of(f'<div style="{style}">seen</div>') == "seen"


@pytest.mark.parametrize(
    "markup",
    [
        "<title>no</title><template>no</template><script>no</script><iframe>no</iframe>yes",
        "<p hidden>no<p>yes",
        "<font color=FFFFFF>no</font>yes",
        "<body bgcolor=black text=white><font color=#000>no</font>yes",
        "<table><tr><td bgcolor=#336699><span style='color:#369'>no</span> yes</table>",
        "<p id=x>no</p>yes<style><!-- /* } */ b, #x {display:none} --></style>",
        "<style>div > p.a {display:none}</style><div><p class=a>no</div><p class=a>yes",
        "<style>p[class=a], p:hover, u + p {display:none}</style><p class=a>no<p>yes",
        "<style>.a i{display:none}</style><p class=a><b><i>no</i></b><p><i>yes",
        "<style>#x{display:block} .a{display:none}</style><p class=a id=x>yes<p class=a>no",
        "<style>.a{display:none!important}</style><p class=a style='display:block'>no<p>yes",
        "<style>@media screen {.a{display:none}}</style><p class=a>no<p>yes",
        "<style>@media print {.a{display:block!important}}</style><p class=a hidden>no<p>yes",
        "<div style='display:none'><p style='display:block'>no</div>yes",
        "<style>.a > b i{display:none}</style><p class=a><b><b><i>no</i></b></b><u><b><i>yes",
        "<font color='red;display:none'>yes</font>",
        # Real mail is built like these.
        "<td><div style='font-size:0'>no <div style='font-size:14px'>yes</div></div>",
        "<div style='font-size:0'><p style='font-size:2em'>no</p><font size=2>yes</font></div>",
        "<style>p{font-size:1rem}</style><div style='font-size:0'>no<p>yes</div>",
        "<div style='visibility:hidden'>no<p style='visibility:visible'>yes</div>",
        "<div style='color:#fff'>no <a href=/>yes</a></div>",
        "<table background=a.png><tr><td style='color:#fff'>yes</table>",
        "<style>@media (max-width:480px){.a{display:none}}</style><p class=a>yes",
        "<style media='print'>p{display:none}</style><p>yes",
        "<style>@media (prefers-color-scheme:dark){p{color:#fff}}</style><p>yes",
        "<style>@media (max-width:480px){.a{display:block!important;max-height:none!important}}"
        "</style><p class=a style='display:none;max-height:0;overflow:hidden'>yes",
        "<!--[if mso]>no<![endif]--><!--[if !mso]><!-->yes<!--<![endif]-->",
    ],
)
def test_only_what_shows_is_read(markup):
    assert text_of(markup) == "yes"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("wa<!-- a > b -->t<b>c</b><made-up>h</made-up><wbr>e<a title='>'>s</a>", "watches"),
        ("wat<span style='font-size:0'> x </span>ch<i hidden> y </i>es", "watches"),
        ("wat<div style='display:inline'>ch</div><img width=0>es", "watches"),
        ("a<br>b<p>c</p>d<table><td>e<td>f</table><li>g<img src=x>h", "a b c d e f g h"),
        ("a<span style='display:block'>b</span>c<font color=white>x</font>d", "a b c d"),
    ],
)
def test_words_are_parted_where_a_reader_sees_a_gap(markup, text):
    assert text_of(markup) == text


def test_hidden_links_are_left_out():
    page = read_page("<p hidden><a href=//no>x</a><p><a href=//yes><img src=//too></a>", 100)
    assert page.links == ["//yes", "//too"]


@pytest.mark.parametrize(
    "markup",
    [
        "<div>" * 20_000,
        "<table><td><a><b><svg><foreignObject>" * 2000,
        "".join(f"<p><b a={number}>" for number in range(3000)),
        "<p " + " ".join(f"a{number}" for number in range(20_000)) + ">",
        "<p style='" + "font-size:" + "1" * 100_000 + "x" + ";" * 100_000 + "'>",
        "<style>" + "@media x{" * 20_000 + "a " * 20_000 + "{color:red}</style>",
    ],
    ids=["deep", "deep and mixed", "unclosed", "attributes", "long style", "deep sheet"],
)
def test_text_is_found_after_hostile_markup(markup):
    assert text_of(markup + "yes") == "yes"


@pytest.mark.parametrize(
    ("limit", "padding"),
    [
        ("TAG_LIMIT", "<i></i>" * 50),
        ("GAP_LIMIT", f"<i{' a' * 100}>"),
        ("LENGTH_LIMIT", f"<!--{'a' * 50}-->"),
    ],
)
def test_markup_past_a_limit_is_not_parsed(monkeypatch, limit, padding):
    assert text_of(f"early {padding}late") == "early late"
    monkeypatch.setattr(html, limit, 50)
    assert text_of(f"early {padding}late") == "early"


@pytest.mark.parametrize("markup", ["<!--{}-->", "<img src='data:{}'>", "<style>{}</style>"])
def test_text_is_found_after_a_run_too_long_to_parse_whole(markup):
    assert text_of(markup.format("A " * html.LENGTH_LIMIT) + "yes") == "yes"


def test_reading_stops_at_the_limit_on_work(monkeypatch):
    monkeypatch.setattr(html, "WORK_LIMIT", 1000)
    assert text_of("early" + "<i></i>" * 1000 + "late") == "early"
    assert text_of(f"<p><b style='{'x' * 6400}'>early" + "<p> " * 20 + "late") == "early"
