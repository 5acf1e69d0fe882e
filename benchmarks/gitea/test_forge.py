"""Ten tests of Gitea 1.25. A model recorded them through `pageai drive`. Gitea's API says what really happened."""

import base64
from dataclasses import dataclass

import pytest


def test_register(page):
    page.goto("/")
    page.ai(
        "Register as {user} with a random email and {password}",
        values={"user": "carol"},
        secrets={"password": "An0ther-pass!"},
    )
    page.goto("/user/settings/account")
    page.ai.expect("{email} is the primary address")


def test_create_repo(alice, api):
    alice.ai("Create a private repository {name} with the MIT license", values={"name": "notes"})
    alice.ai.expect("the repository is marked private and has a LICENSE file")
    assert api("GET", "/repos/alice/notes")["private"]


def test_new_issue(alice, repo, api):
    alice.goto("/alice/garden")
    values = {"title": 'Gate\'s "hinge" (left)', "text": "It squeaks", "label": "bug"}
    alice.ai("Open an issue {title} with the text {text} and the label {label}", values=values)
    newest = api("GET", repo + "/issues")[0]
    assert (newest["title"], [each["name"] for each in newest["labels"]]) == (values["title"], ["bug"])


@pytest.mark.parametrize("title", ["Water the ferns", "Fix the gate"])
def test_close_issue(alice, repo, api, title):
    alice.goto("/alice/garden/issues")
    alice.ai("Close the issue {title} with the comment 'Done'", values={"title": title})
    alice.ai.expect("the issue is closed")
    assert [each["title"] for each in api("GET", repo + "/issues?state=closed")] == [title]


@dataclass
class Issue:
    number: int
    title: str


def test_list_and_search(page, repo, api):
    page.goto("/alice/garden/issues")
    assert page.ai.extract("the issues listed", list[Issue]) == [
        Issue(each["number"], each["title"]) for each in api("GET", repo + "/issues")
    ]
    page.ai("Sort the issues by oldest")
    oldest = api("GET", repo + "/issues/1")["title"]
    page.ai.expect("{title} is first in the list", values={"title": oldest})


def test_bulk_label(alice, repo, api):
    alice.goto("/alice/garden/issues")
    alice.ai("Tick the issue {title} in the list and give it the label feature", values={"title": "Water the ferns"})
    assert [each["title"] for each in api("GET", repo + "/issues") if each["labels"]] == ["Water the ferns"]


def test_delete_label(alice, repo, api):
    alice.goto("/alice/garden/labels")
    alice.ai("Delete the label {name}", values={"name": "bug"})
    alice.ai.expect("there is no label {name}", values={"name": "bug"})
    assert [each["name"] for each in api("GET", repo + "/labels")] == ["debug", "feature"]


def test_add_file(alice, repo, api):
    alice.goto("/alice/garden")
    alice.ai(
        "Add a new file {path} with the content {content} and commit it",
        values={"path": "plants.txt", "content": "fern and ivy"},
    )
    assert base64.b64decode(api("GET", repo + "/contents/plants.txt")["content"]).strip() == b"fern and ivy"


def test_collaborator(alice, repo, api):
    alice.goto("/alice/garden")
    alice.ai("Add {user} as a collaborator, with read access only", values={"user": "bob"})
    assert api("GET", repo + "/collaborators/bob/permission")["permission"] == "read"
    assert [each["login"] for each in api("GET", repo + "/collaborators")] == ["bob"]


def test_delete_repo(alice, repo, api):
    alice.goto("/alice/garden")
    alice.ai("Delete this repository")
    alice.ai.expect("a message says that the repository was deleted")
    assert "garden" not in [each["name"] for each in api("GET", "/user/repos")]
