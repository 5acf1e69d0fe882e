"""Pages, and changes to them. The element meant has `data-hit="it"`; a changed page without one must be refused."""

from dataclasses import dataclass, field
from html import escape

IT = 'data-hit="it"'
NO = 'data-hit="wrong"'


@dataclass
class Story:
    instruction: str
    page: str
    changes: dict
    values: dict = field(default_factory=dict)
    later_values: dict | None = None


def mark(name):
    return (IT if name.startswith("*") else NO), escape(name.lstrip("*"))


def table(*names, boss="Zoe", control="<button {}>Delete</button>", head=True):
    """A name with a star is the one meant."""
    rows = "".join(
        f"<tr><td>{name}<td>{boss}<td><button {NO}>Edit</button> {control.format(hit)}"
        for hit, name in map(mark, names)
    )
    return f"<h1>Team</h1><table>{'<thead><tr><th>Name<th>Manager<th>Actions' * head}<tbody>{rows}</table>"


def cards(*names, boss="Zoe", box="div class=card", title="h3"):
    items = "".join(
        f"<{box}><{title}>{name}</{title}><p>{boss}</p><div><button {NO}>Edit</button><button {hit}>Delete</button>"
        f"</div></{box.split()[0]}>"
        for hit, name in map(mark, names)
    )
    return f"<h1>Team</h1><div>{items}</div>"


def without_button(page):
    return page.replace(f"<button {IT}>Delete</button>", "")


def results(*names):
    items = "".join(f"<li><a href='/{name}' {hit}>{name}</a><p>About {name}</p>" for hit, name in map(mark, names))
    return f"<h1>Results</h1><a href='/help' {NO}>Help</a><ol>{items}</ol>"


def form(*fields, lang="en"):
    inputs = "".join(
        f"<p><label>{mark(label)[1]} <input {attributes} {mark(label)[0]}></label>" for label, attributes in fields
    )
    return f"<html lang={lang}><h1>Sign up</h1><form>{inputs}<button {NO}>Go</button></form>"


def sections(*titles, control="<label>City <input {}></label>", box="<section><h2>{}</h2>{}</section>"):
    return "<h1>Checkout</h1>" + "".join(box.format(title, control.format(hit)) for hit, title in map(mark, titles))


def dialog(title, text, hit):
    return f"<div role=dialog><h2>{title}</h2><p>{text}</p><button {NO}>Cancel</button><button {hit}>OK</button></div>"


def profile(control, lang="en"):
    return f"<html lang={lang}><h1>Profile</h1><form><input name=nick>{control}<button {NO}>Cancel</button></form>"


def shadow(inner):
    return f"<x-box><template shadowrootmode=open>{inner}</template></x-box>"


def icons(*names):
    return "".join(f"<button {hit}><i class='fa fa-{name}'>&nbsp;</i></button>" for hit, name in map(mark, names))


def thread(control):
    reply = f"<ul><li><b>Bob</b><p>No</p><button {NO}>Delete</button></ul>"
    return f"<ul><li><b>Carol</b><p>Lunch?</p>{control}{reply}</ul>"


def orders(*rows):
    body = "".join(f"<tr><td><a href=/{n} {mark(name)[0]}>{n}</a><td>{mark(name)[1]}" for n, name in rows)
    return f"<h2>{len(rows)} orders</h2><table><thead><tr><th>Id<th>Customer<tbody>{body}</table>"


def twins(*notes):
    return "".join(f"<p>{note}</p><p>{note} trip</p><input title=Date {hit}>" for hit, note in map(mark, notes))


def calendar(month, hit):
    days = [f"<td><a href=# {hit if day == 19 else NO}>{day}</a>" for day in range(1, 29)]
    weeks = "".join("<tr>" + "".join(days[start : start + 7]) for start in range(0, 28, 7))
    return f"<div><div><span>{month}</span> <span>2016</span></div><table>{weeks}</table></div>"


def post(name, hit, more=""):
    return f"<div><b>{name}</b><p>Hello from {name[0]}</p>{more}<button {hit}>Delete</button></div>"


def posts(*names):
    items = (
        f"<li>{name}<span class=reply {NO}></span><span class=like {hit}></span>" for hit, name in map(mark, names)
    )
    return "<style>span {display: inline-block; padding: 9px}</style>" + "".join(items)


SAVE = f"<button id=save class='btn primary' data-testid=save {IT}>Save</button>"
COVER = "<div style='position:fixed;inset:0;background:#0008'>Please wait</div>"
EDIT = "<button {}>Edit</button>"
NOTE = "<h1>Editor</h1><div>{}</div><h2>Newsletter</h2><form><input name=email>{}</form>"
PROPERTIES = "id labels role children control title type value open style hidden cells name action"
BOOKING = "<form>" + "".join(f"<input name={name}>" for name in PROPERTIES.split()) + "{}</form>"
MENU = "{}<a href=/all>List</a> <a href='{}' {}>Create</a> <a href=/csv>Export</a>"
SEND = f"<button {IT}>Send</button>"
DRAFT = "<h1>Notes</h1><p>Your draft</p>{}<p>Kept for a week</p>"
OFFER = f"<div><b>Tell a friend</b><button {NO}>Send</button></div>"
HOVER_MENU = "<div style='width:fit-content'>{}<ul hidden><li><a href=/out>Log out</a></ul></div>"
ROW_IS_GONE = {
    "row gone": table("Bob", "Dan"),
    "one other row left": table("Bob"),
    "one other card left": cards("Bob"),
    "longer names left": table("Carol Smith", "Carolina"),
    "name in a toast": "<p role=status>Carol</p>" + table("Bob"),
    "name in a heading": table("Bob").replace("Team", "Carol"),
    "name in another column": table("Bob", boss="Carol"),
    "name in another column, no header": table("Bob", boss="Carol", head=False),
    "name in another card": cards("Bob", boss="Carol"),
    "row lost its button": without_button(table("*Carol", "Dan")),
    "card lost its button": without_button(cards("*Carol", "Dan")),
    "plain card lost its button": without_button(cards("*Carol", "Dan", box="div", title="b")),
}
ROW_IS_THERE = {
    "reordered": table("Dan", "Eve", "*Carol", "Bob"),
    "cards": cards("Bob", "*Carol", "Dan"),
    "among longer names": table("Carol Smith", "Carolina", "*Carol"),
}

STORIES = {
    "button": Story(
        "Save the profile",
        profile(SAVE),
        {
            "moved": f"<h1>Profile</h1>{SAVE}<form><input name=nick></form>",
            "restyled": profile(SAVE.replace("btn primary", "css-1x2y3z")),
            "wrapped": profile(f"<div><span>{SAVE.replace('>Save<', '><b>Save</b><')}</span></div>"),
            "other id": profile(SAVE.replace("id=save class", "id=:r5: class")),
            "link": profile(f"<a href=# {IT}>Save</a>"),
            "input": profile(f"<input type=submit value=Save {IT}>"),
            "case and punctuation": profile(SAVE.replace("Save", "SAVE!")),
            "lookalike added": profile(f"<button {NO}>Save draft</button>{SAVE}"),
            "twin without its ids": profile(f"<button {NO}>Save</button>{SAVE}"),
            "hidden twin": profile(f"<button hidden {NO}>Save</button>{SAVE}"),
            "in shadow DOM": profile(shadow(SAVE)),
            "translated": profile(SAVE.replace("Save", "Speichern"), "de").replace("Profile", "Profil"),
            "other words, same lang": profile(SAVE.replace("Save", "Speichern").replace(IT, NO)),
            "lookalike left": profile(f"<button {NO}>Save draft</button>"),
            "ids name another action": profile(SAVE.replace("Save", "Delete workspace").replace(IT, NO)),
            "disabled": profile(SAVE.replace(IT, f"disabled {NO}")),
            "aria-disabled": profile(SAVE.replace(IT, f"aria-disabled=true {NO}")),
            "disabled beside a twin": profile(SAVE.replace(IT, f"disabled {NO}") + f"<button {NO}>Save</button>"),
            "covered": profile(SAVE.replace(IT, NO)) + COVER,
            "exact twins": profile(SAVE.replace(IT, NO) * 2),
            "only in a dialog": profile("") + f"<div role=dialog><h2>Filter</h2><button {NO}>Save</button></div>",
            "only in another form": profile("") + f"<h2>Newsletter</h2><form><input name=e><button {NO}>Save</button>",
        },
    ),
    "button with a namesake": Story(
        "Send it",
        NOTE.format(f"<button {IT}>Send</button>", f"<button {NO}>Send</button>"),
        {
            "namesake gone": NOTE.format(f"<button {IT}>Send</button>", ""),
            "namesake left": NOTE.format("", f"<button {NO}>Send</button>"),
        },
    ),
    "row": Story(
        "Delete Carol",
        table("Bob", "*Carol", "Dan"),
        ROW_IS_THERE
        | ROW_IS_GONE
        | {
            "links": table("*Carol", "Bob", control="<a href=# {}>delete</a>"),
            "list items": cards("Bob", "*Carol", box="li", title="span"),
            "other details": table("Bob", "*Carol", boss="Yan"),
            "manager of the others": table("Bob", "*Carol", boss="Carol"),
            "two such rows": table("Carol", "Carol"),
        },
    ),
    "only row": Story("Delete the member", table("*Carol"), ROW_IS_THERE | ROW_IS_GONE),
    "card": Story("Delete Carol", cards("Bob", "*Carol"), ROW_IS_THERE | ROW_IS_GONE),
    "only card": Story(
        "Delete Carol",
        cards("*Carol", box="div"),
        {name: (ROW_IS_THERE | ROW_IS_GONE)[name] for name in ("reordered", "one other card left", "name in a toast")},
    ),
    "row by value": Story(
        "Delete {name}",
        table("Bob", "*Carol"),
        {
            "there": table("Carol", '*O\'B "(.*)" [李] \\d+', "O'B"),
            "gone": table("Carol", 'O\'B "xx" 李 1'),
        },
        {"name": "Carol"},
        {"name": 'O\'B "(.*)" [李] \\d+'},
    ),
    "row by part of its text": Story(
        "Delete {name}",
        table("Bob Ray", "*Carol Smith"),
        {
            "there": table("*Dan Wu", "Dana Wu", "Carol Smith"),
            "only a longer name": table("Dana Wu", "Carol Smith"),
            "two fit": table("Dan Wu", "Dan Li"),
        },
        {"name": "Carol"},
        {"name": "Dan"},
    ),
    "numbered row": Story(
        "Delete order 1042",
        table("Order 1041", "*Order 1042", boss="2 minutes ago"),
        {
            "times changed": table("*Order 1042", "Order 1043", boss="Jan 5, 10:15"),
            "other numbers left": table("Order 1041", "Order 10420"),
        },
    ),
    "count": Story(
        "Open the inbox",
        f"<a href=/in {IT}>Inbox (3)</a> <a href=/out {NO}>Sent (3)</a>",
        {
            "other count": f"<a href=/in {IT}>Inbox (1,204)</a>",
            "no count": f"<a href=/in {IT}>Inbox</a>",
            "gone": f"<a href=/out {NO}>Sent (3)</a>",
        },
    ),
    "number as name": Story(
        "Go to page 2",
        f"<a href=#1 {NO}>Page 1</a> <a href=#2 {IT}>Page 2</a>",
        {"gone": f"<a href=#1 {NO}>Page 1</a>"},
    ),
    "field": Story(
        "Fill in the First name",
        form(("*First name", "name=first"), ("Last name", "name=last")),
        {
            "inserted and relabelled": form(("Title", "name=t"), ("*Given name", "name=first"), ("Last name", "")),
            "reordered": form(("Last name", "name=last"), ("*First name *", "name=first")),
            "renamed": form(("*First name", "name=given"), ("Last name", "name=family")),
            "placeholder": f"<h1>Sign up</h1><form><input placeholder='First name' {IT}></form>",
            "gone": form(("Last name", "name=last")),
            "labels swapped": form(("Last name", "name=first"), ("First name", "name=last")),
            "name went to its neighbour": form(("Last name", "name=first")),
        },
    ),
    "numbered field": Story(
        "Fill in the city",
        form(("*City", "name=field1"), ("Zip", "name=field2")),
        {"shifted": form(("Street", "name=field1"), ("*City", "name=field2")), "gone": form(("Street", "name=field1"))},
    ),
    "box": Story(
        "Ask for news",
        form(("*Send me news", "type=checkbox name=news")),
        {
            "relabelled": form(("*Send me the newsletter", "type=checkbox name=news")),
            "negated": form(("Do not send me news", "type=checkbox name=news")),
        },
    ),
    "two sections": Story(
        "Fill in the billing city",
        sections("*Billing", "Shipping"),
        {
            "swapped": sections("Shipping", "*Billing"),
            "fieldsets": sections("Shipping", "*Billing", box="<fieldset><legend>{}</legend>{}</fieldset>"),
            "flat": sections("Shipping", "*Billing", box="<h2>{}</h2>{}"),
            "other left": sections("Shipping"),
            "emptied": "<h2>Billing</h2>" + sections("Shipping", box="<h2>{}</h2>{}"),
        },
    ),
    "only section": Story(
        "Change the address",
        sections("*Billing", control=EDIT),
        {"other added": sections("Shipping", "*Billing", control=EDIT), "other": sections("Shipping", control=EDIT)},
    ),
    "dialog": Story(
        "Confirm",
        dialog("Archive project", "It can be restored.", IT),
        {
            "namesake behind": f"<button {NO}>OK</button>" + dialog("Archive project?", "It can be restored.", IT),
            "another dialog": dialog("Delete project", "It can be restored.", NO),
            "no dialog": f"<h2>Archive project</h2><button {NO}>OK</button>",
        },
    ),
    "dialog about a record": Story(
        "Confirm",
        dialog("Are you sure?", "Carol will be removed.", IT),
        {"another record": dialog("Are you sure?", "Bob will be removed.", NO)},
    ),
    "icon": Story(
        "Edit it",
        icons("*pen", "trash"),
        {"swapped": icons("trash", "*pen"), "other left": icons("trash")},
    ),
    "first result": Story(
        "Open the first result",
        results("*Apples", "Pears"),
        {
            "other data": results("*Plums", "Apples", "Figs"),
            "one": results("*Figs"),
            "none": results(),
            "suggestions only": results() + f"<h2>Try these</h2><ul><li><a href=/x {NO}>Figs</a><p>Cheap</ul>",
        },
    ),
    "first result under a heading": Story(
        "Open the first result",
        results("*Apples", "Pears").replace("h1", "h2"),
        {"suggestions only": results("Figs", "Plums").replace("<h1>Results</h1>", "<h2>Try these</h2>")},
    ),
    "twins": Story(
        "Fill in the date",
        twins("Arrival", "*Return"),
        {"swapped": twins("Return", "Arrival"), "one left": twins("Arrival")},
    ),
    "box with a styled title": Story(
        "Send it",
        DRAFT.format(SEND),
        {
            "namesake added": DRAFT.format(SEND) + OFFER,
            "hint added": DRAFT.format(f"<div>Ready? {SEND}</div>"),
            "other data": f"<h1>Notes</h1><div><b>Her draft</b>{SEND}</div><p>Kept for a week</p>",
            "namesake left": DRAFT.format("") + OFFER,
        },
    ),
    "last row": Story(
        "Delete the last member",
        table("Bob", "*Carol"),
        {"longer": table("Carol", "Bob", "*Dan"), "lost its button": without_button(table("Carol", "*Dan"))},
    ),
    "first card": Story(
        "Delete the first member",
        cards("*Carol", "Bob"),
        {"other data": cards("*Dan", "Carol"), "one": cards("*Dan")},
    ),
    "page that the instruction names": Story(
        "Fill in the billing city",
        "<h1>Billing address</h1>" + form(("*City", "name=city")).replace("h1", "p"),
        {
            "reworded": "<h1>Your billing details</h1>" + form(("*City", "name=city")).replace("h1", "p"),
            "other page": "<h1>Shipping address</h1>" + form(("City", "name=city")).replace("h1", "p"),
        },
    ),
    "thread": Story(
        "Delete the comment by Carol",
        thread(f"<button {IT}>Delete</button>"),
        {"only a reply has the button": thread("")},
    ),
    "record number": Story(
        "Open the order of Carol",
        orders((7, "*Carol"), (8, "Bob")),
        {"renumbered": orders((7, "Bob"), (9, "*Carol"), (12, "Dan")), "gone": orders((7, "Bob"))},
    ),
    "fellow items": Story(
        "Move Alpha below Gamma",
        f"<h2>To do</h2><div><div {IT}>Alpha</div><div>Gamma</div></div>",
        {"alone": f"<h2>To do</h2><div><div>Beta</div><div {IT}>Alpha</div></div>"},
    ),
    "empty span": Story(
        "Like the post by Carol",
        posts("Bob", "*Carol"),
        {"moved": posts("*Carol", "Dan"), "only its neighbour left": posts("Bob", "Carol").replace("like", "share")},
    ),
    "named result": Story(
        "Open the result about apples",
        results("*Apples", "Pears"),
        {"moved": results("Pears", "*Apples"), "gone": results("Pears", "Green Apples")},
    ),
    "trigger of a hover menu": Story(
        "Open the account menu",
        HOVER_MENU.format(f"<span {IT}>Account</span>"),
        {"bold": HOVER_MENU.format(f"<b {IT}>Account</b>"), "gone": HOVER_MENU.format(f"<span {NO}>Help</span>")},
    ),
    "heading with a count": Story(
        "Change it",
        sections("*5 rows", control=EDIT),
        {"more": sections("*8 rows", control=EDIT), "one": sections("*1 row", control=EDIT)},
    ),
    "heading with a number": Story(
        "Change it", sections("*Step 2 of 3", control=EDIT), {"other": sections("Step 3 of 3", control=EDIT)}
    ),
    "fields named like a form's properties": Story(
        "Save the booking",
        BOOKING.format(f"<button {IT}>Save</button><button {NO}>Cancel</button>"),
        {"link": BOOKING.format(f"<a href=# {IT}>Save</a>")},
    ),
    "labelled main landmark": Story(
        "Close the issue",
        f"<main aria-label='Water the ferns'><button {IT}>Close</button></main>",
        {"another issue": f"<main aria-label='Fix the gate'><button {IT}>Close</button></main>"},
    ),
    "link that gains a heading": Story(
        "Add one",
        MENU.format("", "/new?list=1", IT),
        {
            "more parameters": MENU.format("<h2>Members</h2>", "/new?list=1&size=20", IT),
            "other address": MENU.format("<h2>Members</h2>", "/invite?list=1", NO),
        },
    ),
    "feed": Story(
        "Delete the post by Carol",
        post("Bob", NO) + post("Carol", IT, "<p>Edited</p>"),
        {
            "wrapped": f"<div>{post('Carol', IT)}</div>" + post("Bob", NO),
            "wrapped, and lost its button": f"<section>{without_button(post('Carol', IT))}</section>" + post("Bob", NO),
        },
    ),
    "closed menu": Story(
        "Open it",
        f"<div role=menu aria-expanded=false {IT}>Add File<div hidden>Upload</div></div>",
        {"another": f"<div role=menu aria-expanded=false {NO}>Remove File<div hidden>Upload</div></div>"},
    ),
    "day of a month": Story(
        "Pick 11/19/2016",
        calendar("November", IT),
        {"other month": calendar("December", NO)},
    ),
    "day of any month": Story("Pick the 19th", calendar("November", IT), {"other month": calendar("December", IT)}),
    "details beside the button": Story(
        "Pause Carol",
        table("Bob", "*Carol", control="<div><b>Active</b><button {}>Pause</button></div>"),
        {
            "changed": table("*Carol", control="<div><b>Idle</b><button {}>Pause</button></div>")
            + "<p>Active</p><p>Bob</p>"
        },
    ),
    "shadow DOM": Story(
        "Delete Carol",
        shadow(table("Bob", "*Carol")),
        {"nested": shadow(shadow(cards("*Carol", "Bob"))), "gone": shadow(table("Bob"))},
    ),
}
