// Forms marked data-fetch are sent without leaving the page; those marked data-live, as they change.
let toastTimer, typingTimer, latestSearch;

function toast(message) {
  const box = document.getElementById("toast");
  box.textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.textContent = ""), 3000);
}

async function send(form, submitter) {
  const fields = new URLSearchParams(new FormData(form, submitter));
  const searching = form.method === "get";
  const sent = searching ? fetch(`${form.action}?${fields}`) : fetch(form.action, { method: "POST", body: fields });
  if (searching) latestSearch = sent;
  const answer = await (await sent).json();
  if (searching && latestSearch !== sent) return;
  for (const [id, html] of Object.entries(answer.parts ?? {})) {
    const part = document.getElementById(id);
    if (part) part.innerHTML = html;
  }
  if (answer.toast) toast(answer.toast);
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-fetch]")) return;
  event.preventDefault();
  if (form.dataset.confirm && !confirm(form.dataset.confirm)) return;
  send(form, event.submitter).catch(() => toast("Something went wrong."));
});

document.addEventListener("input", ({ target }) => {
  if (!target.form?.matches("[data-live]")) return;
  clearTimeout(typingTimer);
  if (target.type === "search") typingTimer = setTimeout(() => target.form.requestSubmit(), 200);
  else target.form.requestSubmit();
});
