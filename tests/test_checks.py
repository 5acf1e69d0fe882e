import pytest

from pytest_pageai import CheckFailed, PageAIError

from .support.lab import DONE
from .support.model_server import call
from .support.pages import team

GIVE_UP = call("markObjectiveNotCompletable", reason="It is false")


def element_check(selector, **wanted):
    return call("assertElement", selector=selector, **wanted)


def text_check(text, **more):
    return call("assertPageText", text=text, **more)


def expecting(claim, **options):
    return lambda page: page.ai.expect(claim, **options)


def fails(lab, body, html, match=None):
    lab.site["/"] = html
    with pytest.raises(CheckFailed, match=match):
        lab.replay(body, timeout=250)


def passes(lab, body, html):
    lab.site["/"] = html
    assert lab.replay(body) is None


def test_text_is_visible_text_on_word_and_number_boundaries(lab):
    with lab.run(path=None, timeout=1) as page:

        def holds(html, text):
            page.set_content(html)
            try:
                page.run("assertPageText", text=text)
            except CheckFailed:
                return False
            return True

        true = ["Total: $42.", "<b>$</b>42 due", "($42)", "<iframe srcdoc='$42'></iframe>", "<td>a<td>$42"]
        true.append("<div><template shadowrootmode=open>$42</template></div>")
        false = [
            "$420",
            "$42.50",
            "$42,000",
            "-$42",
            "<p hidden>$42",
            "<p style=opacity:0>$42",
            "<script>'$42'</script>",
        ]
        false += ["<details>$42</details>", "<p style=visibility:hidden>$42", "<input value=$42>", "<p>$4<p>2"]
        false += ["<iframe hidden srcdoc='$42'></iframe>", "<p style='height:0;overflow:hidden'>$42"]
        parked = ("right:0;translate:110%", "scale:0", "clip-path:inset(50%)")
        false += [f"<p style='position:fixed;{style}'>$42" for style in parked]
        false += ["<div style=opacity:0><p>$42", "<select size=2><option>$42</select>", "<b>$42</b>.50"]
        true += ["<p>$420" * 30 + "<p>$42", "<p style=position:fixed;bottom:0>$42"]
        for filler in ("", "<i></i>" * 700):  # a large page is searched in another way
            assert {html for html in true + false if holds(filler + html, "$42")} == set(true)
        assert holds("<p>Ada\n  Lovelace", "Ada Lovelace")
        assert holds("欢迎李明回来", "李明")
        assert not holds("Unsaved", "saved")
        assert not holds("mary.ada@example.com", "ada@example.com")


def test_url_and_title(lab):
    lab.site["*"] = "<title>Order 17 · Shop</title>"
    with lab.run(path="/orders/17?tab=items", timeout=50) as page:
        for expected in ("/orders/17", "/orders/*", "/orders/17?tab=items", f"{lab.site.url}/orders/17?tab=items"):
            page.run("assertPage", type="url", expected=expected)
        page.run("assert_page", type="title", expected="Order 17")
        for kind, expected in [
            ("url", "/orders"),
            ("url", "/orders/1"),
            ("url", "/orders/17?tab=x"),
            ("title", "Order 1"),
        ]:
            with pytest.raises(AssertionError):
                page.run("assertPage", type=kind, expected=expected)


def test_assert_element_checks_text_value_state_count_attribute_and_order(lab):
    lab.site["/"] = """<input value=Ada disabled><input type=checkbox checked><a href=/a>Link</a>
        <ul><li>Apple<li>Mug<li hidden>Pot</ul>"""
    cases = [
        ("a", {"text": "Link"}, {"text": "Lin"}),
        ("[disabled]", {"value": "Ada"}, {"value": "Ad"}),
        ("[disabled]", {"state": "disabled"}, {"state": "enabled"}),
        ("[checked]", {"state": "checked"}, {"state": "unchecked"}),
        ("text=Pot", {"state": "hidden"}, {"state": "visible"}),
        ("a", {"state": "visible"}, {"state": "unchecked"}),
        ("li", {"count": 2}, {"count": 3}),
        ("a", {"attribute": "href", "value": "/a"}, {"attribute": "title"}),
        ("ul", {"order": ["Apple", "Mug"]}, {"order": ["Mug", "Apple"]}),
    ]
    with lab.run(timeout=50) as page:
        for selector, true, false in cases:
            page.run("assertElement", true, selector=selector)
            with pytest.raises(CheckFailed):
                page.run("assertElement", false, selector=selector)


def test_a_claim_is_recorded_in_one_call_and_follows_its_values(lab):
    def role_is(name, role):
        return expecting("{name} has the role {role}", values={"name": name, "role": role})

    lab.site["/"] = team("Bob", "Carol")
    check = lambda seen: [call("assertElement", selector=seen.ref('"Member"', line="Carol"), text="Member"), DONE]  # noqa: E731
    lab.record(role_is("Carol", "Member"), check)
    assert all(word in lab.steps[0]["do"] for word in ("Check", "{name}", "{role}"))
    bob_is_admin = team("Bob", "Carol").replace("Member", "Admin", 1)
    passes(lab, role_is("Bob", "Admin"), bob_is_admin)
    fails(lab, role_is("Carol", "Admin"), bob_is_admin, "shows 'Member'")
    fails(lab, role_is("Dan", "Admin"), bob_is_admin, "Dan")


def test_first_in_the_list_does_not_decay_into_is_visible(lab):
    claim = expecting("Mug is first in the list")
    lab.site["/"] = "<ul><li>Mug<li>Pot</ul>"
    lab.record(claim, [text_check("Mug"), DONE], [call("assertElement", selector="text=Mug", text="Mug"), DONE])
    assert "position" in lab.told[1]
    passes(lab, claim, "<ul><li>Mug<li>Cup<li>Pot</ul>")
    fails(lab, claim, "<ul><li>Pot<li>Mug</ul>", "Pot")


def test_a_count_covers_the_whole_list(lab):
    claim = expecting("there are 2 members")
    lab.site["/"] = team("Bob", "Carol")
    lab.record(claim, lambda seen: [call("assertElement", selector=seen.ref("row", line="Bob"), count=2), DONE])
    passes(lab, claim, team("Dan", "Eve"))
    fails(lab, claim, team("Bob", "Carol", "Dan"), "3 such")


@pytest.mark.parametrize(
    "replies",
    [
        [DONE] * 4,
        [[call("assertPage", type="url", expected="*"), DONE], *[DONE] * 4],
        [[call("assertPage", type="content", expected=" "), DONE], *[DONE] * 3],
        [[call("assertElement", selector="body", state="visible"), DONE], *[DONE] * 3],
        [text_check("$42"), GIVE_UP],
        [text_check("$42"), [text_check("Total"), DONE], *[DONE] * 4],
        [text_check("$42"), [text_check("$42", shouldExist=False), DONE], *[DONE] * 4],
    ],
    ids=["no check", "any URL", "no text", "any body", "false", "weakened", "reversed"],
)
def test_a_claim_without_a_real_true_check_is_refused(lab, replies):
    lab.site["/"] = "<p>Total $420"
    with pytest.raises(CheckFailed):
        lab.record(expecting("the total is $42"), *replies, timeout=50)
    assert not lab.files


@pytest.mark.parametrize(
    ("claim", "lazy", "whole", "gap"),
    [
        ("Mug comes before Cup", text_check("Mug"), element_check("ul", order=["Mug", "Cup"]), "the position"),
        ("Save is the only button", text_check("Save"), element_check("button", count=1, text="Save"), "only one"),
        ("Pot is not listed", text_check("Mug"), text_check("Pot", shouldExist=False), "absent"),
        ("Save is disabled", text_check("Save"), element_check("button", state="disabled"), "it is disabled"),
        ("there are two things", text_check("Mug"), element_check("li", count=2), "there are two"),
        ("the list has a Cup", text_check("Mug"), text_check("Cup"), "'cup'"),
    ],
)
def test_checks_that_leave_out_a_part_of_the_claim_are_sent_back(lab, claim, lazy, whole, gap):
    lab.site["/"] = "<ul><li>Mug<li>Cup</ul><button disabled>Save</button>"
    lab.record(expecting(claim), [lazy, DONE], [whole, DONE])
    assert gap in lab.told[-1]


def test_absence_waits_for_the_page_to_load(lab):
    def late(*names):
        table = team(*names).partition("<script")[0]
        return f"<h1>Team</h1><script>setTimeout(() => document.body.innerHTML = `{table}`, 500)</script>"

    claim = expecting("Carol is gone")
    lab.site["/"] = team("Bob")
    lab.record(claim, [text_check("Carol", shouldExist=False), DONE])
    passes(lab, claim, late("Dan", "Eve"))
    lab.site["/"] = late("Bob", "Carol")
    with pytest.raises(CheckFailed, match="should not"):
        lab.replay(claim, timeout=1000)
    fails(lab, claim, "<h1>Server error</h1>", "not loaded")


def test_a_toast_that_came_and_went_counts_only_where_it_was_recorded_so(lab):
    def toast(text, stays=False):
        removal = "" if stays else "setTimeout(() => out.remove(), 30)"
        return f"<button onclick='out.append(\"{text}\"); {removal}'>Save</button><p id=out></p>"

    def save(page):
        page.ai("Save")
        page.wait_for_timeout(150)
        page.ai.expect("it says Saved")

    replies = [call("click", selector="button"), DONE, [text_check("Saved"), DONE]]
    lab.site["/"] = toast("Saved")
    lab.record(save, *replies)
    assert 'is gone: "Saved"' in lab.model.requests[-1]["messages"][-1]["content"]
    passes(lab, save, toast("Saved"))
    fails(lab, save, toast("Failed"))

    lab.site["/"] = toast("Saved", stays=True)
    lab.record(save, *replies, mode="record")
    fails(lab, save, toast("Saved"), "does not show")


def test_a_visual_claim_needs_a_live_model(lab):
    lab.site["/"] = "<h1 style=color:red>Hi</h1>"
    with pytest.raises(PageAIError, match="cache=False"):
        lab.record(expecting("the title is red"), call("markObjectiveNotCompletable", reason="visual"))
    live = expecting("the title is red", cache=False)
    lab.record(live, call("takeScreenshot"), DONE)
    assert "image_url" in str(lab.model.requests[-1])
    with pytest.raises(PageAIError, match="allow-live"):
        lab.replay(live)
    lab.record(live, [text_check("Hi"), DONE], mode="replay", allow_live=True)
    assert not lab.files


def test_the_assert_tool_is_expect_in_a_flow_and_through_page_run(lab):
    def body(page):
        page.ai("Check the greeting")
        page.run("assert", assertionToTestFor="it greets Ada")

    lab.site["/"] = "<h1>Hello Ada</h1>"
    checked = [text_check("Hello Ada"), DONE]
    lab.record(body, call("assert", assertionToTestFor="it says hello"), checked, DONE, checked)
    passes(lab, body, "<p>Hello Ada")
    fails(lab, body, "<p>Bye Ada", "Check the greeting")
