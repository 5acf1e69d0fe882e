"""The app behind the samples. Playwright's routes serve it, so it depends on nothing that may change."""

import json
from urllib.parse import urlsplit

import pytest

SCRIPT = """<script>
const send = (what) => fetch("/hit", {method: "POST", body: what});
const say = (text) => (document.querySelector("#out").textContent = text);
</script><p id=out></p>"""
MEMBERS = [("Bob", "Admin", "$1,299.00"), ("Carol", "Editor", "$5.50"), ("Dan", "Viewer", "$42.00")]
ROWS = "".join(
    f"""<tr><td><a href=/members/{number}>{name}</a><td>{role}<td>{owed}
    <td><button onclick="confirm('Remove {name}?') && send('{name}').then(() => this.closest('tr').remove())"
      >Remove</button>"""
    for number, (name, role, owed) in enumerate(MEMBERS, 101)
)
CARDS = "".join(
    f"<div class=card><b class=name>{name}</b> <span data-testid=price>{price}</span><ul>{tags}</ul></div>"
    for name, price, tags in [("Fern", "$9.50", "<li>shade<li>damp"), ("Cactus", "$4.00", "<li>sun")]
)
MUTATION = json.dumps({"query": "mutation Like { like }"})
PAGES = {
    "/join": """<h1>Join</h1><form method=post action=/welcome>
        <p><label>Name <input name=name></label><p><label>Email <input name=email></label>
        <p><label>Password <input name=password type=password></label>
        <p><label>Start <input name=start type=date></label>
        <p><label>Plan <select name=plan><option>Free<option>Pro</select></label>
        <fieldset><legend>Billing</legend><label>City <input name=billing></label></fieldset>
        <fieldset><legend>Shipping</legend><label>City <input name=shipping></label></fieldset>
        <p><label><input type=checkbox name=terms> I agree</label><p><button data-testid=join>Join</button></form>
        <div style="position:fixed;right:0;bottom:0">We use cookies
        <button onclick=parentNode.remove()>OK</button></div>""",
    "/welcome": "<h1>Welcome</h1>",
    "/team": f"<h1>Team</h1><table><thead><tr><th>Name<th>Role<th>Owes<th>Actions<tbody>{ROWS}</table>",
    "/plants": f"<h1>Plants</h1><p>Order <b id=order>A-1042</b></p><div class=cards>{CARDS}</div><img src=leaf.png>",
    "/desk": f"""<h1>Desk</h1><iframe title=Notes src=/notes></iframe>
        <a href=/help target=_blank>Help</a> <a download=list.csv href="data:text/csv,a">Export</a>
        <button onclick="send('more')">More</button> <button onclick="send('less')">Less</button>
        <button onclick='fetch("/graphql", {{method: "POST", body: {json.dumps(MUTATION)}}})'>Like</button>
        <button onclick="out.role = 'status'; say('Copied'); setTimeout(() => say(''), 100)">Copy</button>
        <button onclick="setTimeout(() => say('Ready'), 300)">Prepare</button>""",
    "/tools": """<nav><a href=#top onclick=send('home')>Home</a></nav><h1>Tools</h1>
        <div><span>Find</span> <input oninput="fetch('/found').then(() => say('Found ' + value))"></div>
        <button onclick=send('star')><i class="fa fa-star">&nbsp;</i></button>
        <form><label><input type=radio name=size value=s onclick=send(value)> Small</label>
        <label><input type=radio name=size value=l onclick=send(value)> Large</label></form>
        <p><button onclick=send('one')>Pick</button><button onclick=send('two')>Pick</button>""",
    "/notes": "<label>Note <input onchange=send(this.value)></label>",
    "/help": "<h1>Help</h1><button onclick=window.close()>Close</button>",
    "/step/one": "<h1>Basics</h1><button onclick=\"location = '/step/two'\">Next</button>",
    "/step/two": "<h1>Details</h1><label><input type=radio> Quick</label><button onclick=send('done')>Finish</button>",
}


@pytest.fixture(scope="session")
def base_url():
    return "http://samples.localhost"


@pytest.fixture(autouse=True)
def posted(context):
    """The bodies of the app's write requests."""
    bodies = []

    def answer(route):
        request = route.request
        if request.method == "POST":
            bodies.append(request.post_data)
        html = PAGES.get(urlsplit(request.url).path, "")
        route.fulfill(
            content_type="text/html", body=f"<!doctype html><html lang=en><title>Samples</title>{html}{SCRIPT}"
        )

    context.route("**/*", answer)
    return bodies
