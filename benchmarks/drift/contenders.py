"""Three ways to record an element and find it again. `find` gives a locator, or None."""

from playwright.sync_api import Error

from pytest_pageai.browser.element import resolve
from pytest_pageai.browser.finder import Finder
from pytest_pageai.browser.identity import Naming, identify
from pytest_pageai.browser.session import session_of
from pytest_pageai.errors import ToolError
from pytest_pageai.flows.restore import Restorer
from pytest_pageai.recordings.format import Target
from pytest_pageai.text.templates import Scope, escape
from pytest_pageai.text.wording import Wording

# XPath cannot enter a shadow root, so it is given the host.
_ABSOLUTE_XPATH = """(element) => {
  while (element.getRootNode().host) element = element.getRootNode().host;
  let path = "";
  for (; element; element = element.parentElement) {
    const same = [...element.parentNode.children].filter((each) => each.localName === element.localName);
    path = `/${element.localName}[${same.indexOf(element) + 1}]${path}`;
  }
  return path;
}"""


class PageAI:
    name = "pytest-pageai"

    def __init__(self, locator, instruction):
        page, wording = locator.page, Wording(escape(instruction))
        element = resolve(session_of(page), [locator], str(locator), 2000)
        naming = Naming(wording, Scope(), Restorer(Scope(), wording).page_text)
        try:
            self.recorded, self.why = identify(element, page, None, naming)[0].as_json(), ""
        except ToolError as error:  # counts as a refusal in each of its cases
            self.recorded, self.why = {}, f"{error.message} {element.locator.evaluate('(it) => it.outerHTML')[:200]}"

    def find(self, page):
        if not self.recorded:
            return None
        session = session_of(page)
        finder = Finder(session, page, None, Scope(), lambda: session.rest(page, lambda _: True))
        sighting = finder.look(Target.model_validate(self.recorded))
        self.why = sighting.fault or "; ".join(sighting.element.drift)
        return sighting.element and sighting.element.locator


class XPath:
    name = "absolute XPath"

    def __init__(self, locator, instruction):
        self._path = locator.evaluate(_ABSOLUTE_XPATH)

    def find(self, page):
        return page.locator(f"xpath={self._path}")


class Normalized:
    """A locator belongs to its tab, so the changed page is shown in the tab of the recording."""

    name = "Locator.normalize()"

    def __init__(self, locator, instruction):
        try:
            self._locator = locator.normalize()
        except Error:  # it raises inside a form that has a field named "id"; that counts as a refusal
            self._locator = None

    def find(self, page):
        return self._locator


CONTENDERS = (PageAI, XPath, Normalized)
