import base64
import re
from html.parser import HTMLParser

import numpy as np
import pytest

import surefoot as sf
from surefoot import views

NAME = '<script>alert("x")</script> & $\\bad{$ {{ 7 * 7 }}'


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text.strip())


def test_users_text_stays_text_everywhere():
    page = views.Page(NAME, summary=NAME, tags=[NAME])
    for add in (page.heading, page.text, page.code, page.note):
        add(NAME)
    page.facts({NAME: NAME})
    with page.folded(NAME):
        page.table([NAME], [[NAME]], caption=NAME)
    with page.plot(NAME, height=1.5, width=4) as axes:
        axes.loglog([1, 100], [1, 10], label=NAME)
        axes.legend()
    page.download(NAME, "a,b")
    parsed = Parsed(page.html())
    assert "script" not in parsed.tags
    assert parsed.texts.count(NAME) == 14
    assert len(parsed.links) == 4 and all(link.startswith("data:") for link in parsed.links)
    assert base64.b64decode(parsed.links[-1].partition(",")[2]) == b"a,b"


def test_tables_show_numbers_as_a_reader_wants_them():
    page = views.Page("Table")
    page.table(
        ["value"], [[v] for v in (np.float64(0.123456), 123456.7, 7, -0.0, np.nan, np.inf, None)]
    )
    page.table(["name"], [["left"], [np.True_]])
    html = page.html()
    assert re.findall(r'<td class="number">(.*?)<', html) == [
        "0.1235",
        "123457",
        "7",
        "0",
        "–",
        "∞",
        "–",
    ]
    assert re.findall(r"<td>(.*?)<", html) == ["left", "yes"]
    with pytest.raises(sf.InputError, match="needs 2 cells"):
        page.table(["a", "b"], [[1]])


def test_saving_makes_the_folder_and_writes_utf8(tmp_path):
    path = views.Page("Gång µ").save(tmp_path / "new" / "page.html")
    assert "<h1>Gång µ</h1>" in path.read_text(encoding="utf-8")
