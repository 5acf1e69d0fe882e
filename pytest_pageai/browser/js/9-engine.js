// The selector engine. A question is answered in the text of an element that is never put into the page.

function queryAll(scope, selector) {
  const { ask, locate, ...parameters } = JSON.parse(selector);
  const root = scope.nodeType === 9 ? (scope.documentElement ?? scope.createElement("html")) : scope;
  memos = new Map();
  if (locate) return LOCATORS[locate](parameters, root);
  watch(document);
  if (parameters.reach || parameters.acts) watchShadows();
  const answer = QUESTIONS[ask](parameters, parameters.at ? elementAt(parameters.at) : root);
  const carrier = document.createElement("data");
  // The text is inside a child, so that Playwright's call log, which previews the element, does not quote it.
  carrier.append(document.createElement("data"));
  carrier.firstChild.textContent = JSON.stringify({
    answer,
    changes: `${DOCUMENT_ID}-${changes}`,
    appeared: drainAppeared(),
  });
  return [carrier];
}
