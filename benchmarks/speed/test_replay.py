"""Replays and direct calls. A scripted model makes the recordings."""

from dataclasses import dataclass
from itertools import count
from statistics import median

from playwright.sync_api import expect

from tests.support.django_admin import ADMIN, PASSWORD, django_admin
from tests.support.lab import DONE
from tests.support.model_server import call
from tests.support.pages import HITS, SIGN_UP, fill_sign_up, team
from tests.support.site import Answer, redirect

from .measure import compare, report, time_replay

TASKS = """<h1>Tasks</h1><nav><a href="#/new">New task</a></nav><main></main><script>
const main = document.querySelector("main"), api = (path, body) => fetch(path, body && {method: "POST", body});
let tasks = Array.from({length: 30}, (_, number) => ({title: `Task ${number}`, done: false}));
async function show() {
  if (location.hash == "#/new") {
    main.innerHTML = `<form><label>Title <input name=label></label><label>Notes <textarea></textarea></label>
      <button>Create</button></form>`;
    main.firstChild.onsubmit = async (event) => {
      event.preventDefault();
      const title = event.target.label.value;
      await api("/api/tasks", title);
      tasks.push({title});
      location.hash = "#/";
    };
    return;
  }
  await api("/api/list");
  main.innerHTML = `<p>${tasks.filter((each) => each.done).length} finished</p><ul>${tasks.map((each, at) =>
    `<li><b>${each.title}</b> <button onclick=finish(${at})>Finish</button>`).join("")}</ul>`;
}
async function finish(at) { await api("/api/finish", tasks[at].title); tasks[at].done = true; show(); }
(onhashchange = show)();
</script>"""


def done(evidence):
    return call("markObjectiveComplete", evidence=evidence)


def posted(lab, *bodies):
    def verify(result):
        assert [each.body for each in lab.site.writes] == list(bodies)

    return verify


def equals(wanted):
    def verify(result):
        assert result == wanted

    return verify


def test_sign_up(lab):
    def ours(page):
        page.ai("Sign up as {name} with {password}", values={"name": "Ada"}, secrets={"password": "correct horse 9"})

    def by_hand(page):
        for label, text in [("First name", "Ada"), ("Last name", "Lovelace"), ("Email", "qa+1@example.com")]:
            page.get_by_role("textbox", name=label).fill(text)
        page.get_by_role("textbox", name="Password").fill("correct horse 9")
        page.get_by_role("combobox", name="Plan").select_option("Pro")
        page.get_by_role("checkbox", name="I accept the terms").check()
        page.get_by_role("button", name="Create account").click()
        expect(page.get_by_text("Welcome aboard")).to_be_visible()

    def verify(result):
        (form,) = (each.form for each in lab.site.writes)
        assert (form["first"], form["plan"], form["terms"], len(form)) == ("Ada", "2", "on", 6)

    lab.site["/"], lab.site["POST /accounts"], lab.site["/welcome"] = SIGN_UP, redirect("/welcome"), "Welcome aboard"
    lab.record(ours, fill_sign_up, done("Welcome aboard"))
    sizes = [len(each) for each in lab.model.raw_requests]
    report("Recording the 7-step sign-up", f"{len(sizes)} calls, {sum(sizes) / 1000:.1f} KB")
    compare(lab, "Replay: 7-step sign-up", ours, by_hand, verify)


def test_single_page_app(lab):
    def ours(page):
        page.ai("Create the task {title} and finish it", values={"title": "Water plants"})

    def by_hand(page):
        page.get_by_role("link", name="New task").click()
        page.get_by_role("textbox", name="Title").fill("Water plants")
        page.get_by_role("textbox", name="Notes").fill("Twice")
        page.get_by_role("button", name="Create").click()
        page.get_by_role("listitem").filter(has_text="Water plants").get_by_role("button", name="Finish").click()
        expect(page.get_by_text("1 finished")).to_be_visible()

    lab.site["/"], lab.site["/api/list"] = TASKS, Answer("[]")
    fill = [call("inputText", selector="input", text="{title}"), call("inputText", selector="textarea", text="Twice")]
    last = call("click", selector="li:last-child button")
    create = call("click", selector="text=Create")
    lab.record(ours, call("click", selector="nav a"), [*fill, create], last, done("1 finished"))
    compare(lab, "Replay: single-page app, 5 steps", ours, by_hand, posted(lab, "Water plants", "Water plants"))


def test_django_admin(lab, tmp_path):
    names = (f"Name{number}x" for number in count(100))

    def ours(page):
        values = {"user": ADMIN, "first": next(names)}
        page.ai("Log in as {user} and give carol the first name {first}", values=values, secrets={"password": PASSWORD})
        return values["first"]

    def by_hand(page):
        page.get_by_role("textbox", name="Username").fill(ADMIN)
        page.get_by_role("textbox", name="Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in").click()
        page.get_by_role("link", name="Users", exact=True).click()
        page.get_by_role("link", name="carol", exact=True).click()
        page.get_by_role("textbox", name="First name").fill(first := next(names))
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_text("was changed successfully")).to_be_visible()
        return first

    def typing(name, text):
        return call("inputText", selector=f"[name={name}]", text=text)

    def verify(first):
        assert admin.rows("select first_name from auth_user where username = 'carol'") == [(first,)]

    with django_admin(tmp_path / "admin.db", ["bob", "carol", "dave"]) as admin:
        lab.record(
            ours,
            [typing("username", "{user}"), typing("password", "{password}"), call("click", selector="[type=submit]")],
            call("click", selector="a:text-is('Users')"),
            call("click", selector="a:text-is('carol')"),
            [typing("first_name", "{first}"), call("click", selector="[name=_save]")],
            done("was changed successfully"),
            path=f"{admin.url}/admin/",
            timeout=10_000,
        )
        compare(lab, "Replay: Django admin, 7 steps", ours, by_hand, verify, path=f"{admin.url}/admin/")


def test_one_row_of_5000(lab):
    def ours(page):
        page.ai("Delete {name}", values={"name": "Person 4321"})

    def by_hand(page):
        with page.expect_response("**/hit"):
            page.get_by_role("row", name="Person 4321").get_by_role("button", name="Delete").click()

    lab.site["/"] = team(*(f"Person {number}" for number in range(5000)))
    press = lambda seen: call("click", selector=seen.ref("button", "Delete", line='"Person 4321"'))  # noqa: E731
    lab.record(ours, press, DONE, timeout=10_000)
    report("First request on 5,000 rows", f"{len(lab.model.raw_requests[0]) / 1000:.1f} KB")
    compare(lab, "Replay: click in one row of 5,000", ours, by_hand, posted(lab, "Person 4321"), rounds=5)


def test_view_of_5000(lab):
    from pytest_pageai.browser.session import session_of
    from pytest_pageai.browser.view import read_view

    def view(page):
        return read_view(session_of(page), page).render("Delete Person 4321", None)

    lab.site["/"] = team(*(f"Person {number}" for number in range(5000)))
    runs = [time_replay(lab, view) for _ in range(3)]
    assert all("Person 4321" in text for _, text in runs)
    report("Building the view of 5,000 rows", f"{median(each for each, _ in runs):.0f} ms")


@dataclass
class Member:
    name: str
    role: str


def test_expect_and_extract(lab):
    def check(page):
        page.ai.expect("{name} is a Member", values={"name": "Person 900"})

    def check_by_hand(page):
        row = page.get_by_role("row").filter(has=page.get_by_role("cell", name="Person 900", exact=True))
        expect(row.get_by_role("cell").nth(1)).to_have_text("Member")

    def text(page):
        page.ai.expect("Person 900 is listed")

    def read(page):
        return page.ai.extract("the members", list[Member])

    def read_by_hand(page):
        cells = "rows => rows.map((row) => [row.cells[0].innerText, row.cells[1].innerText])"
        return [Member(*each) for each in page.locator("tbody tr").evaluate_all(cells)]

    def point(seen):
        item = {"name": seen.ref('"Person 0"'), "role": seen.ref('"Member"', line='"Person 0"')}
        return call("readData", data={"each": seen.ref("row", line='"Person 0"'), "item": item})

    def cell(seen):
        return [call("assertElement", selector=seen.ref('"Member"', line='"Person 900"'), text="Member"), DONE]

    members = [Member(f"Person {number}", "Member") for number in range(1000)]
    lab.site["/"] = team(*(each.name for each in members))
    lab.record(check, cell, timeout=10_000)
    lab.record(text, [call("assertPageText", text="Person 900"), DONE], timeout=10_000)
    lab.record(read, point, DONE, timeout=10_000)
    compare(lab, "Replay: expect on a cell in 1,000 rows", check, check_by_hand, equals(None))
    shown = lambda page: expect(page.get_by_text("Person 900")).to_be_visible()  # noqa: E731
    compare(lab, "Replay: expect on text in 1,000 rows", text, shown, equals(None))
    compare(lab, "Replay: extract of 1,000 rows", read, read_by_hand, equals(members))


def test_page_run(lab):
    texts = {"First name": "Ada", "Last name": "Lovelace", "Email": "qa@example.com"}

    def ours(page):
        for label, text in texts.items():
            page.run("inputText", selector=page.get_by_role("textbox", name=label), text=text)
        page.run("chooseSelectOption", selector=page.get_by_role("combobox"), optionValues=["Pro"])
        page.run("click", selector=page.get_by_role("checkbox"))
        page.run("click", selector=page.get_by_role("button"))
        page.run("assertPage", type="content", expected="Done")

    def by_hand(page):
        for label, text in texts.items():
            page.get_by_role("textbox", name=label).fill(text)
        page.get_by_role("combobox").select_option("Pro")
        page.get_by_role("checkbox").click()
        page.get_by_role("button").click()
        expect(page.get_by_text("Done")).to_be_visible()

    lab.site["/"] = SIGN_UP
    body = "first=Ada&last=Lovelace&email=qa%40example.com&password=&plan=2&terms=on"
    compare(lab, "page.run: 6 steps and a check", ours, by_hand, posted(lab, body))


def test_drift_and_an_absent_step(lab):
    def save(page):
        page.ai("Save it")

    def median_on(html):
        lab.site["/"] = html
        times = []
        for _ in range(5):
            times.append(time_replay(lab, save)[0])
            assert lab.site.writes[-1].body == "save"
        return median(times)

    button = f"<button data-hit=save>Save</button>{HITS}"
    banner = "<div style=position:fixed;bottom:0>We use cookies <button onclick=parentNode.remove()>OK</button></div>"
    lab.site["/"] = button + banner
    lab.record(save, [call("click", selector="text=Save"), call("click", selector="button:text-is('OK')")], DONE)
    unchanged = median_on(button + banner)
    drifted = median_on(button.replace("<button", "<a href=#").replace("</button>", "</a>") + banner)
    report("A step that survives drift", f"{drifted - unchanged:+.0f} ms")
    report("An optional last step that is absent", f"{median_on(button) - unchanged:+.0f} ms")


def test_a_long_flow(lab):
    lab.site["/"] = "<p id=out>0</p><button onclick='out.innerText++'>More</button>"
    lab.record(lambda page: page.ai("Count to 40"), *[call("click", selector="button")] * 40, DONE)
    sizes = [len(each) / 1000 for each in lab.model.raw_requests]
    histories = [each["messages"][:-1] for each in lab.model.requests]
    kept = sum(histories[at + 1][: len(histories[at])] == histories[at] for at in range(40))
    largest = ", ".join(f"{max(sizes[at : at + 10]):.1f}" for at in range(1, 41, 10))
    report("A 40-turn flow: largest request in each ten", f"{largest} KB; {kept} of 40 extend the one before")
