"""Runs the built-in reader on a fixed view, with no browser."""

import json
import re

from pytest_pageai.planners.base import Brief, Request, ToolSpec, Turn
from pytest_pageai.planners.reader import ReaderPlanner
from pytest_pageai.text.templates import Scope
from pytest_pageai.tools.catalog import DEFAULT

VIEW = """\
e1 navigation: e2 link "Sign in" | e3 link "Pricing" | e4 link "Help"
e5 heading "Create account"
e6 form:
 e7 textbox "First name"
 e8 textbox "Last name:"
 e9 textbox "Email *" [required]
 e10 textbox "Confirm email"
 e11 textbox "Password" [password]
 e12 combobox "Plan" = "Free" options: "Free", "Pro", "Made in Italy"
 e13 listbox "Tags" options: "Red", "Blue", "Black and white"
 e14 checkbox "I agree to the terms and conditions" [unchecked]
 e15 checkbox "Newsletter" [checked]
 e16 checkbox "SMS" [unchecked]
 e17 checkbox "Post" [unchecked]
 e18 group "Size": e19 radio "Small" [unchecked] | e20 radio "Large" [unchecked]
 e21 group "Lid": e22 radio "Small" [unchecked] | e23 radio "None" [checked]
 e24 spinbutton "Quantity" = "1"
 e25 textbox "Date of birth" [date]
 e26 button "Create account"
 e27 button "Save and go back"
 e28 button "Add to cart"
 e29 button "Next"
 e30 button "Save changes"
e31 searchbox "Search"
e32 button "Search"
e33 tab "Billing"
e34 row: e35 "Bob" | e36 button "Delete"
e37 row: e38 "Carol" | e39 button "Delete"
e40 link "Help"
e41 switch "Dark mode" [unchecked]
e42 img "Avatar"
e43 file "CV"
e44 button "Escape"
e45 button "On hold"
e46 button "Don't ask again\""""
VALUES = {"name": "Ada", "plan": "Pro", "path": "/orders", "label": "Pricing", "cv": "/files/cv.pdf"}


def read(instruction, view=VIEW, *, made=None, values=VALUES):
    """The reader's calls, each as the tool, its element's name and its other arguments. They also go into `made`."""
    scope, planner, turns = Scope(values), ReaderPlanner(), []
    brief = Brief("ai", scope.template(instruction), scope.fill, lambda: view.split("\n"))
    tools = [ToolSpec(name, "", {}) for name in DEFAULT]
    names = {ref: json.loads(name) for ref, name in re.findall(r'(e\d+)(?: \w+)? ("(?:[^"\\]|\\.)*")', view)}
    made = [] if made is None else made
    while True:
        reply = planner.plan(Request("", "", tools, turns, brief=brief))
        (call,) = reply.calls
        if call.name == "markObjectiveComplete":
            return made
        arguments = json.loads(call.arguments)
        element = [names[arguments.pop("selector")]] if "selector" in arguments else []
        made.append((call.name, *element, *arguments.values()))
        turns.append(Turn(reply, ["ok"]))
