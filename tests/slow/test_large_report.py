from playwright.sync_api import expect

MANY = """
    import pytest

    @pytest.fixture(scope="session")
    def tab(browser):
        return browser.new_page()

    @pytest.mark.parametrize("number", range(1000))
    def test_it(tab, number):
        tab.run("makeComment", comment=f"order-{number:04}")
        assert number % 400
"""


def test_a_report_of_a_thousand_tests_leads_with_its_failures_and_filters(project, browser):
    project.write({"test_it.py": MANY})
    project.run_apart("--pageai-report=report.html").assert_outcomes(passed=997, failed=3)

    with browser.new_page() as page:
        page.goto((project.path / "report.html").as_uri())
        expect(page.locator("h1")).to_have_text("3 of 1,000 tests failed")
        expect(page.locator("section").first.locator(".name")).to_contain_text(["-0]", "-400]", "-800]"])
        page.get_by_role("button", name="when the test failed").click()
        expect(page.get_by_role("dialog").locator("image")).to_be_visible()
        page.keyboard.press("Escape")
        page.get_by_role("searchbox").fill("order-0777")
        expect(page.locator(".test:visible .name")).to_have_text(["test_it.py::test_it[chromium-777]"])
