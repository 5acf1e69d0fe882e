import pytest

from pytest_pageai import ToolError
from tests.support.lab import DONE
from tests.support.model_server import Seen, call
from tests.support.site import Answer, redirect

TOOLS = ["downloadFile", "downloadUrl", "downloadPdf", "saveWebpageAsPdf"]


@pytest.fixture(autouse=True)
def invoices(lab):
    def for_members(content, name):
        answer = Answer(content, headers={"Content-Disposition": f"attachment; filename*=UTF-8''{name}"})
        return lambda sent: answer if "sid=1" in str(sent.headers) else redirect("/login")

    lab.site.pages |= {
        "/": Answer("<h1>Invoices</h1><a href=/export target=_blank>Export</a>", headers={"Set-Cookie": "sid=1"}),
        "/invoice": for_members(b"%PDF-1.7 first", "..%2F..%2FM%C3%A4rz.pdf"),
        "/export": for_members(b"a,b", "rows.csv"),
        "/login": "Sign in",
    }


def test_files_are_fetched_with_the_session(lab, tmp_path):
    with lab.run() as page:
        first, second = (page.run("downloadPdf", url="/invoice") for _ in range(2))
        assert (first, second.name) == (tmp_path / "output" / "März.pdf", "März-2.pdf")
        assert page.run("downloadUrl", url="export", path=tmp_path / "a" / "b.csv") == tmp_path / "a" / "b.csv"
        assert page.run("downloadFile", selector="text=Export", path=str(tmp_path)) == tmp_path / "rows.csv"
        assert (tmp_path / "a" / "b.csv").read_text() == (tmp_path / "rows.csv").read_text() == "a,b"
        with pytest.raises(ToolError, match="answered 404"):
            page.run("downloadUrl", url="/missing")
        with pytest.raises(ToolError, match="started no download"):
            page.run("downloadFile", selector="h1")
        page.context.clear_cookies()
        with pytest.raises(ToolError, match="did not give a PDF"):
            page.run("downloadPdf", url="/invoice")


def test_a_model_stays_in_the_output_folder_and_replay_saves_again(lab, tmp_path):
    def save(page):
        return page.ai("Save everything", allowed_tools=TOOLS).memory

    (tmp_path / "output").mkdir()
    (tmp_path / "output" / "link").symlink_to(tmp_path)
    (tmp_path / "private.txt").write_text("mine")
    outside = ["../private.txt", str(tmp_path / "private.txt"), "link/private.txt"]
    lab.record(
        save,
        *(call("saveWebpageAsPdf", path=path) for path in outside),
        [call("saveWebpageAsPdf", path="pages/all.pdf"), call("downloadPdf", url=f"{lab.site.url}/invoice")],
        call("downloadUrl", url=(tmp_path / "private.txt").as_uri()),
        [call("downloadUrl", url="/export"), call("downloadFile", selector="text=Export")],
        DONE,
    )
    results = [Seen(request).results[0] for request in lab.model.requests[1:]]
    assert all("outside the test's output folder" in each for each in results[:3])
    assert "Only http and https" in results[4]
    assert (tmp_path / "private.txt").read_text() == "mine"
    assert str(tmp_path) not in lab.recorded

    lab.site["/invoice"] = Answer(b"%PDF-1.7 second")
    memory = lab.replay(save)
    assert memory["downloadPdf"].read_bytes() == b"%PDF-1.7 second"
    assert memory["downloadFile"].read_text() == memory["downloadUrl"].read_text() == "a,b"
    assert memory["saveWebpageAsPdf"].read_bytes().startswith(b"%PDF-")
