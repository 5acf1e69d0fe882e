import pytest

from pytest_pageai import AccessibilityReport, CheckFailed, ToolError
from tests.support.lab import DONE
from tests.support.model_server import call
from tests.support.site import Answer, Site


def document(body):
    return f"<html lang=en><title>Shop</title><main><h1>Shop</h1>{body}</main>"


def targets(report, rule):
    return [node.target for violation in report.violations if violation.id == rule for node in violation.nodes]


def test_frames_and_shadow_roots_are_covered(show, lab):
    with Site({"/": "<img id=far><iframe title=Deep srcdoc='<img id=deep>'></iframe>"}, host="localhost") as other:
        page = show(
            document(f"""<img id=top><div id=host><template shadowrootmode=open><img id=shaded></template></div>
            <iframe id=other title=Other src={other.url}></iframe>
            <iframe id=mute title=Mute sandbox srcdoc="<img id=still>"></iframe>
            <div style="height: 20000px"></div><iframe title=Lazy loading=lazy src=/lazy></iframe>""")
        )
        report = page.run("runAccessibilityTest", rules="image-alt")
        inside = page.run("runAccessibilityTest", rules="image-alt", scope={"element": ["#far"], "frame": "#other"})
    assert targets(inside, "image-alt") == ["#far"]
    assert isinstance(report, AccessibilityReport)
    assert sorted(targets(report, "image-alt")) == [
        "#host >> #shaded",
        "#mute >> #still",
        "#other >> #far",
        "#other >> iframe >> #deep",
        "#top",
    ]
    assert "image-alt (critical)" in str(report)
    assert "1 frame could not be checked" in str(report)


def test_scope_tags_and_rules_narrow_it_and_a_misspelt_one_is_refused(show):
    page = show(
        document("<p id=a><img></p><p id=b><button></button></p><h4>Skipped levels</h4><iframe hidden></iframe>")
    )

    def broken_rules(**params):
        return {each.id for each in page.run("run_accessibility_test", **params).violations}

    with pytest.raises(ToolError, match="not a valid selector"):
        broken_rules(exclude="p[")
    assert broken_rules() == {"image-alt", "button-name", "heading-order"}
    assert broken_rules(scope="#a") == broken_rules(selector=page.locator("#a")) == {"image-alt"}
    assert broken_rules(tags=["wcag2a"], exclude="#a") == {"button-name"}
    assert broken_rules(tags="wcag2a", rules="heading-order", disable_rules="image-alt") == {
        "button-name",
        "heading-order",
    }
    with pytest.raises(ToolError, match=r"no tag 'wcag2aaaa'\. Did you mean"):
        broken_rules(tags="wcag2aaaa")


def test_a_strict_policy_a_paused_clock_and_the_pages_own_globals(show):
    policy = {"Content-Security-Policy": "default-src 'none'; require-trusted-types-for 'script'"}
    page = show(Answer("<!doctype html>" + document("<input type=password value=hunter2-x>"), headers=policy))
    page.evaluate("window.axe = 'ours'")
    page.clock.pause_at("2040-01-01")
    report = page.run("runAccessibilityTest")
    assert [each.id for each in report.violations] == ["label"]
    assert "hunter2" not in f"{report}{report.violations[0].nodes}"
    assert page.evaluate("window.axe") == "ours"


def test_it_waits_for_a_page_that_is_still_being_drawn(show, lab):
    lab.site["/part"] = "<img>"
    draw = "fetch('/part').then((part) => part.text()).then((html) => setTimeout(() => (wait.outerHTML = html), 300))"
    page = show(document(f"<p id=wait aria-busy=true>Loading</p><script>{draw}</script>"), timeout=5000)
    assert [each.id for each in page.run("runAccessibilityTest").violations] == ["image-alt"]


def test_replay_fails_on_a_new_finding_only(lab):
    def audit(page):
        return page.ai("Audit the page", allowed_tools=["runAccessibilityTest"])

    lab.site["/"] = document("<img id=r41 src=/a.png>")
    lab.record(audit, call("runAccessibilityTest"), DONE)
    lab.site["/"] = document("<p>Moved</p><div><img id=r97 src=/b.png></div>")
    lab.replay(audit)
    lab.site["/"] = document("<img><img>")
    with pytest.raises(CheckFailed, match=r"image-alt: img \(number 2\)"):
        lab.replay(audit)
