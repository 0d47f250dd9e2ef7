from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

NETWORK = """<network-panel xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"><network>
<neuron id="&lt;b&gt;n" xsi:type="{}-neuron"/></network></network-panel>"""
WORLD = "<world><entity><imageName>Fish.gif</imageName><x>9</x><y>9</y><stim>1</stim></entity></world>"


def test_dropped_simbrain_files_open_with_their_report(user, window, tmp_path):
    (tmp_path / "a.xml").write_text(WORLD)
    (tmp_path / "b.net").write_text(NETWORK.format("unheard-of"))
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(tmp_path / name) for name in ("a.xml", "b.net")])
    details = QPointF(500, 300), Qt.DropAction.CopyAction, data, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(*details))
    user.until(lambda: window.sim.files.title == "b")
    box = user.dialog(QMessageBox)
    assert "1 point to note" in box.text()
    assert "unheard-of-neuron" in box.text()
    assert "(<b>n)" in window.panels["notes"].editor.toPlainText()
    assert window.sim.world.objects.kind.tolist() == ["fish"]


def test_open_offers_simbrains_files_and_save_proposes_another_name(user, window, tmp_path, monkeypatch):
    (tmp_path / "lab.net").write_text(NETWORK.format("linear"))
    asked = []
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *args: asked.append(args) or (tmp_path / "lab.net", ""))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *args: asked.append(args) or ("", ""))
    user.choose("open")
    user.choose("save")
    assert all(f"*.{suffix}" in asked[0][3].split(";;")[0] for suffix in ("net", "wld", "zip", "xml", "sim"))
    assert asked[1][2] == str(tmp_path / "lab-imported.net")
