"""Pages and scripted replies that several test modules use."""

from html import escape

from .model_server import call

SIGN_UP = """<title>Sign up</title><h1>Create your account</h1>
<form method="post" action="/accounts">
  <p><label>First name <input name="first"></label></p>
  <p><label>Last name <input name="last"></label></p>
  <p><label>Email <input name="email" type="email"></label></p>
  <p><label>Password <input name="password" type="password"></label></p>
  <p><label>Plan <select name="plan"><option value="1">Free<option value="2">Pro</select></label></p>
  <p><label><input type="checkbox" name="terms"> I accept the terms</label></p>
  <button>Create account</button>
</form>"""


def fill_sign_up(seen):
    return [
        call("inputText", selector=seen.ref("textbox", "First name"), text="{name}"),
        call("inputText", selector=seen.ref("textbox", "Last name"), text="Lovelace"),
        call("inputRandomizedEmailAddress", selector=seen.ref("textbox", "Email"), baseEmail="qa@example.com"),
        call("inputText", selector=seen.ref("textbox", "Password"), text="{password}"),
        call("chooseSelectOption", selector=seen.ref("combobox", "Plan"), optionValues=["Pro"]),
        call("click", selector=seen.ref("checkbox", "I accept the terms")),
        call("click", selector=seen.ref("button", "Create account")),
    ]


# Any element with `data-hit` tells the server when it is clicked, which is how tests know what was pressed.
HITS = """<script>addEventListener("click", (event) => {
  const hit = event.composedPath().find((each) => each.dataset?.hit);
  if (hit) { event.preventDefault(); fetch("/hit", {method: "POST", body: hit.dataset.hit}); }
})</script>"""


def team(*names):
    rows = "".join(
        f"<tr><td>{escape(name)}<td>Member<td><button data-hit='edit'>Edit</button>"
        f' <button data-hit="{escape(name)}">Delete</button>'
        for name in names
    )
    return f"<h1>Team</h1><table><thead><tr><th>Name<th>Role<th>Actions<tbody>{rows}</table>{HITS}"
