import re

import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeySequence, QTextDocument

from simgui.formats import examples
from simgui.gui.drawing import theme
from simgui.gui.help import pages, thumbnails
from simgui.gui.help.gallery import Gallery
from simgui.gui.help.manual import Manual

LEFT = Qt.MouseButton.LeftButton


def test_every_example_has_one_topic_and_every_topic_is_whole():
    listed = " ".join(examples.TOPICS.values()).split()
    assert sorted(listed) == sorted(examples.networks() | examples.worlds()), "see TOPICS in formats/examples.py"


def test_every_example_has_its_pictures_and_a_sentence():
    names = examples.networks() | examples.worlds()
    wanted = {f"{name}-{scheme}" for name in names for scheme in ("light", "dark")}
    assert {path.stem for path in thumbnails.FOLDER.iterdir()} == wanted, "run scripts/thumbnails.py NAME"
    assert all(map(examples.summary, names))


def test_each_menu_has_its_own_letter(window):
    letters = [QKeySequence.mnemonic(action.text()).toString() for action in window.menuBar().actions()]
    assert letters[:2] == ["Alt+F", "Alt+E"] and all(letters) and len(set(letters)) == len(letters)


def test_the_menu_is_in_teaching_order_with_a_picture_for_each(window):
    menu = window.menus["Examples"]
    menu.aboutToShow.emit()
    assert [action.text() for action in menu.actions()] == ["Gallery…", "", *examples.TOPICS]
    assert thumbnails.path("xor").name in window.registry["example-xor"].toolTip()


@pytest.mark.parametrize("by_mouse", [True, False])
def test_the_gallery_finds_and_opens_an_example(user, window, by_mouse):
    user.choose("gallery")
    gallery = user.dialog(Gallery)
    user.qtbot.keyClicks(gallery.search, "xor hidden")
    (card,) = (card for card in gallery.cards if card.isVisible())
    assert not card.picture.isNull()
    user.qtbot.mouseClick(card, LEFT) if by_mouse else user.qtbot.keyClick(gallery.search, Qt.Key.Key_Return)
    assert window.sim.files.title == "xor"


def test_every_link_and_picture_of_the_manual_leads_somewhere():
    broken = []
    for name in pages.titles():
        for link in re.findall(r'(?:href|src)="(?!https?:)([^"]*)"', pages.page(name).html):
            file, _, anchor = link.partition("#")
            there = not file.startswith("..") and (pages.folder() / (file or name)).is_file()
            if not there or (anchor and anchor not in [each.anchor for each in pages.page(file or name).sections]):
                broken.append(f"{name}: {link}")
    assert not broken


@pytest.fixture
def manual(user, tmp_path, monkeypatch):
    filler = "Words.\n\n" * 80
    (tmp_path / "README.md").write_text("# Home\n\n[onwards](b.md#deep-down) and [abroad](https://example.org)")
    (tmp_path / "b.md").write_text(
        f"# B\n\n![wide](p.png)\n\n{filler}## Deep down\n\n| a |\n|-|\n| gouda |\n\n{filler}"
    )
    QImage(3000, 300, QImage.Format.Format_Mono).save(str(tmp_path / "p.png"))
    monkeypatch.setattr(pages, "folder", lambda: tmp_path)
    pages.page.cache_clear()
    user.keys("F1")
    yield user.dialog(Manual)
    pages.page.cache_clear()


def place_of(reader, words):
    cursor = reader.document().find(words)
    cursor.setPosition(cursor.position() - 2)
    return reader.cursorRect(cursor).center()


def test_links_back_tables_and_pictures(user, manual, monkeypatch):
    reader, opened = manual.reader, []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    for words in ("abroad", "onwards"):
        user.qtbot.mouseClick(reader.viewport(), LEFT, pos=place_of(reader, words))
    assert opened == [QUrl("https://example.org")] and manual.list.currentItem().text() == "B"
    assert reader.rect().contains(place_of(reader, "gouda")) and reader.document().find("gouda").currentTable()
    picture = reader.document().resource(QTextDocument.ResourceType.ImageResource, QUrl("p.png"))
    assert reader.width() / 2 < picture.width() < reader.width()
    manual.back.trigger()
    assert reader.toPlainText().startswith("Home") and manual.forward.isEnabled()


def test_search_leads_to_the_section_and_marks_the_word(user, manual):
    user.qtbot.keyClicks(manual.search, "GOUDA")
    item = manual.list.item(0)
    assert (manual.list.count(), item.text()) == (1, "B › Deep down")
    user.qtbot.mouseClick(manual.list.viewport(), LEFT, pos=manual.list.visualItemRect(item).center())
    assert manual.reader.rect().contains(place_of(manual.reader, "gouda"))
    assert [mark.cursor.selectedText() for mark in manual.reader.extraSelections()] == ["gouda"]


def test_the_manual_follows_the_theme(user, manual):
    for scheme in ("dark", "light"):
        user.choose(f"theme-{scheme}")
        assert manual.reader.document().find("onwards").charFormat().foreground().color() == theme.colours().accent
