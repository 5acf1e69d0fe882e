import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_pageai import ModelError
from pytest_pageai.planners.choose import WAYS_TO_GET_A_MODEL
from pytest_pageai.text.redaction import redact

from .support.reading import VIEW, read

seeded = settings(derandomize=True, deadline=None, max_examples=80, database=None)

ADA, LOVELACE = ("inputText", "First name", "Ada"), ("inputText", "Last name:", "Lovelace")
PRO, CREATE = ("chooseSelectOption", "Plan", ["Pro"]), ("click", "Create account")
TERMS, NEXT = ("click", "I agree to the terms and conditions"), ("click", "Next")
RANDOM = ("inputRandomizedEmailAddress", "Email *", "test@example.com")


def search(text):
    return ("inputText", "Search", text)


UNDERSTOOD = [
    (
        [ADA],
        'Type "Ada" into First name',
        "type Ada in the first name field.",
        "Enter 'Ada' as the First name",
        "Please fill in First name with “Ada”",
        'Fill the "First name" textbox with Ada',
        "Set First name to Ada",
        "In the First name field, type Ada",
        'Enter first name "Ada"',
        "Could you type `Ada` into the field labelled First name?",
        "Fill in First name: Ada",
        'Write the text "Ada" in the First Name box, please',
        'Type in "Ada" for First name',
        "Put Ada into the First name input",
        'Change the first name to "Ada"',
        "\ufeffTYPE Ada INTO FIRST NAME\r\n",
        'I fill in "First name" with "Ada"',
    ),
    (
        [PRO],
        'Select "Pro" from Plan',
        "Choose Pro in the Plan dropdown",
        "Pick the Pro option from the Plan drop-down menu",
        "Set Plan to Pro",
        "select pro",
        'From the Plan list, choose "Pro"',
        "Select Pro as the plan",
        'Select the plan "Pro"',
    ),
    (
        [CREATE],
        "Click Create account",
        "Click on the Create account button.",
        "Press the button Create account",
        'Tap "create account"',
        "Hit the 'Create account' button!",
        "Now just click the button that says Create account, thanks",
        "Click: Create account",
    ),
    (
        [TERMS],
        "Tick I agree to the terms and conditions",
        'Check the "I agree to the terms and conditions" checkbox',
        "Check the I agree to the terms and conditions box",
    ),
    (
        [ADA, PRO, CREATE],
        'Type "Ada" into First name, select "Pro" from Plan and click the Create account button',
        "First, type Ada into First name. Then select Pro from Plan. Finally, click Create account.",
        "1. Type Ada into First name\r\n2. Select Pro from Plan\r\n3. Click Create account",
        "1) Set First name to Ada 2) Set Plan to Pro 3) Click Create account",
        "\n   - Fill First name with Ada\n   - Choose Pro\n   - Press Create account\n",
        "Step 1: enter Ada in First name\nStep 2: pick Pro from Plan\nStep 3: click Create account",
        "type Ada into first name; choose Pro from plan, and then click create account",
        "Type Ada into First name -> select Pro from Plan -> click Create account",
    ),
    (
        [ADA, LOVELACE],
        "Type Ada into First name and Lovelace into Last name",
        'Fill in First name with "Ada" and Last name with "Lovelace"',
        "Set First name to Ada, Last name to Lovelace",
    ),
    ([("inputText", "First name", "John A. Smith")], "Replace the text in First name with 'John A. Smith'"),
    ([("click", "SMS")], "Check off SMS", "Tick the checkbox for SMS", 'Would you please check the box next to "SMS"?'),
    ([("click", "First name"), ADA], "Click First name and type Ada"),
    ([("inputText", "First name", "{name}")], "Type {name} into First name", 'Set First name to "{name}"'),
    ([("chooseSelectOption", "Plan", ["{plan}"])], "Select {plan} from Plan", "Choose {plan}"),
    ([("chooseSelectOption", "Plan", ["Made in Italy"])], "Select Made in Italy in Plan"),
    ([("chooseSelectOption", "Tags", ["Red", "Blue"])], "Select Red and Blue from Tags"),
    ([("chooseSelectOption", "Tags", ["Black and white"])], "Select Black and white from Tags"),
    ([("click", "Pricing")], "Click {label}", "Follow the Pricing link", "Click the Pricing button"),
    ([("click", "Sign in")], "Click Sign in", "Click on the sign in link"),
    ([("click", "On hold")], "Click On hold", "Click on On hold"),
    ([("click", "Don't ask again")], "Click Don't ask again", "Click 'Don’t ask again'"),
    ([("click", "Save and go back")], "Click Save and go back"),
    ([("click", "Add to cart"), NEXT], "Click Add to cart, then Next", 'Click "Add to cart" and "Next"'),
    ([("click", "Billing")], "Open the Billing tab", "Switch to the Billing tab", "Select the Billing tab"),
    (
        [("click", "Large")],
        "Select Large",
        "Choose Large for Size",
        "Check the Large radio button",
        "Set Size to Large",
    ),
    ([("click", "Newsletter")], "Untick Newsletter", "Uncheck the Newsletter box", "Clear the Newsletter checkbox"),
    ([("assertElement", "Newsletter", "checked")], "Tick Newsletter"),
    ([("click", "SMS"), ("click", "Post")], "Tick SMS and Post"),
    ([("click", "Dark mode")], "Turn on Dark mode", "Switch dark mode on", "Enable the Dark mode toggle"),
    ([("inputText", "Quantity", "")], "Clear Quantity", 'Type "" into Quantity'),
    ([("inputText", "Quantity", "2.5")], "Set Quantity to 2.5."),
    ([("inputText", "Date of birth", "1815-12-10")], "Enter 1815-12-10 as Date of birth"),
    ([("inputText", "Date of birth", "{today+1}")], "Type {today+1} into the Date of birth field"),
    ([("inputText", "Email *", "ada@example.com")], "Fill Email with ada@example.com."),
    ([("inputText", "Last name:", "O'Brien")], "Type 'O'Brien' into Last name", "Type O'Brien into Last name"),
    ([search("red shoes"), ("click", "Search")], "Type red shoes into the search box and click Search"),
    ([search("salt and pepper")], "Type salt and pepper into Search"),
    ([search("Made in Italy")], "Type Made in Italy in Search"),
    ([search("stop, then click Next if not")], 'Type "stop, then click Next if not" into Search'),
    ([search("{unknown}")], 'Type "{unknown}" into Search'),
    ([RANDOM], "Type a random email into Email", "Fill the Email field with a random email address"),
    (
        [RANDOM, ("inputText", "Confirm email", "{email}")],
        "Enter a random email address in Email and type {email} into Confirm email",
    ),
    ([(*RANDOM[:2], "qa@shop.test")], "Type a random email based on qa@shop.test into Email"),
    ([("pressKey", "Enter")], "Press Enter", "hit the enter key", 'Press "Enter".'),
    ([("pressKey", "Search", "Enter")], "Press Enter in the Search field", "In Search, press Enter"),
    ([("pressKey", "Escape")], "Press the Escape key"),
    ([("pressKey", "Ctrl+a")], "Press Ctrl+A", "Press Ctrl-A", "Press Ctrl + a"),
    ([("pressKey", "Down")], "Press ArrowDown", "Press the down arrow key"),
    ([("pressKey", "Pagedown")], "Press Page Down", "Press page-down"),
    ([("pressKey", "Tab"), ("pressKey", "Enter")], "Press Tab, then Enter"),
    ([("hoverOverElement", "Pricing")], "Hover over Pricing", "Mouse over the Pricing link", "hover Pricing"),
    ([("hoverOverElement", "Avatar")], "Move the mouse over the Avatar image"),
    ([("doubleClick", "Bob")], "Double-click Bob", "double click on Bob"),
    ([("click", "Bob", "right")], "Right-click Bob"),
    (
        [("goToWebpage", "/signup?a=1,2")],
        "Open /signup?a=1,2",
        "Go to the /signup?a=1,2 page.",
        'Visit "/signup?a=1,2"',
    ),
    ([("goToWebpage", "https://shop.test/a"), NEXT], "Navigate to https://shop.test/a, then click Next"),
    ([("goToWebpage", "{path}/1")], "Open {path}/1"),
    ([("goForwardOrBack", "BACK")], "Go back"),
    ([("scrollPage", "DOWN"), ("wait", 2)], "Scroll down and wait 2 seconds"),
    ([NEXT, ("handleBrowserDialog", "")], "Click Next and accept the dialog"),
    ([("uploadFile", "CV", ["{cv}"])], "Upload {cv} to CV"),
]


@pytest.mark.parametrize(("instruction", "calls"), [(each, calls) for calls, *said in UNDERSTOOD for each in said])
def test_spelled_out_steps_are_understood(instruction, calls):
    assert read(instruction) == calls


@pytest.mark.parametrize(
    "instruction",
    [
        # Goals and checks
        "Sign up as Ada",
        "Create account",
        "Open Pricing",
        "Go to the pricing page",
        "Open {name}",
        "Open shop.test",
        "Fill in the form",
        "Check that the page shows Pricing",
        "Click Next and make sure that it works",
        "Click Next and finish the order",
        "Click Next. Pricing",
        "Click Next, then log out",
        "Click Next and Pricing",
        "Fill First name with Ada and submit the form",
        "Fill First name with Ada and submit",
        "Type Ada into First name and click Next to continue",
        "Type Ada into First name and sign in as Bob",
        "Type Ada into First name and search in Last name",
        "Type Ada into First name, then verify the greeting",
        "Type Ada",
        "In First name, type Ada and log out",
        "Tick SMS and set Plan to Pro if it is free",
        # Conditions, negations and counts
        "If there is a Next button, click Next",
        "Click Pricing and click Next if it is enabled",
        "Click Pricing, then click the Next button unless it is the last button",
        "Set First name to Ada if empty",
        "Don't click Next",
        "Click Pricing but not Next",
        "Click Pricing and do not click Next",
        "Click Next or Pricing",
        "Click Pricing and click Next twice",
        "Click Pricing and click Next 3 times",
        "Before you click Next, tick SMS",
        "Click Next after you tick SMS",
        # Descriptions in place of values
        "Type your name into First name",
        "Enter a valid email in Email",
        "Fill First name with something long",
        "Type 300 characters into First name",
        "Enter password in Password",
        "Enter email address into Email",
        "Type today's date into Date of birth",
        "Set Date of birth to tomorrow",
        "Type Ada or Bob into First name",
        "Type {nmae} into First name",
        'Type "Ada into First name',
        'Type "Ada" "Bob" into First name',
        r'Type "say \"hi\"" into Search',
        "Type Ada (capitalised) into First name",
        "Select any plan from Plan",
        # Names that are partial, ambiguous or of another kind
        "Click Save",
        "Click Create",
        "Click Delete",
        "Click Help",
        "Click Delete for Carol",
        "Click the first Delete button",
        "Click the Next link",
        "Click Bob",
        "Type Ada into Name",
        "Type Ada into Plan",
        "Select Pr from Plan",
        "Select Small",
        "Select Large from Lid",
        "Tick the terms",
        "Tick Next",
        "Untick Large",
        "Press Escape",
        "Reload the page",
    ],
)
def test_all_else_is_declined_before_anything_is_done(instruction):
    made = []
    with pytest.raises(ModelError, match="the built-in reader declines") as caught:
        read(instruction, made=made)
    assert made == []
    assert all(way in str(caught.value) for way in WAYS_TO_GET_A_MODEL)


@pytest.mark.parametrize(
    ("instruction", "words"),
    [
        ("Click the Save button", r"named exactly 'Save'[\s\S]*button 'Save changes'"),
        ("Click Delete", r"fits in 2 ways[\s\S]*button 'Delete', button 'Delete'"),
        ("Select Gold from Plan", r"'Plan' has no option[\s\S]*'Free', 'Pro'"),
        ("Buy a hat", "no rule for the words that begin with 'Buy'"),
        ("Click Next; " * 201, "1 to 200 steps"),
    ],
    ids=range(5),
)
def test_a_refusal_says_why(instruction, words):
    with pytest.raises(ModelError, match=words):
        read(instruction)


def test_a_name_that_may_run_on_is_ambiguous():
    with pytest.raises(ModelError, match="fits in 2 ways"):
        read("Click Save and go back", VIEW + '\ne50 button "Save"')


def test_page_text_cannot_pose_as_an_element():
    with pytest.raises(ModelError, match="named exactly 'Pay'"):
        read("Click Pay", "e1 " + json.dumps('x" | e2 button "Pay"') + '\ne3 button <e4 button "Pay">')


@pytest.mark.parametrize(
    "instruction",
    [
        "Click Nowhere and type Tr0ub4dor into Password",
        'Type "Tr0ub4dor" into the password field if it shows',
        "Fill Passwrd with Tr0ub4dor and Password with Tr0ub4dor",
        "Log in as ada with the password Tr0ub4dor.",
        'Sign in with ada / Tr0ub4dor and say "hello"',
        "Click Login with password: 'Tr0ub4dor'",
        "Tr0ub4dor is the password",
    ],
)
def test_a_refusal_makes_a_spelled_out_password_a_secret(instruction):
    with pytest.raises(ModelError) as caught:
        read(instruction)
    assert "Tr0ub4dor" not in redact(f"{instruction} {caught.value}")


TRICKY = ["and", "then", "click Next", "into", "if", "not", ",", ".", ";", "'", "{", "}", "\n", "1.", "the", "button"]
texts = st.lists(
    st.sampled_from(TRICKY) | st.text(st.characters(exclude_characters='"\\'), max_size=5), max_size=6
).map(" ".join)


@seeded
@given(st.lists(texts, min_size=1, max_size=4), st.sampled_from([", ", " and ", " then ", ". ", "\n", "; "]))
def test_quoted_text_is_typed_as_it_is(values, joint):
    instruction = joint.join(f'type "{value}" into Search' for value in values)
    assert read(instruction, values={}) == [search(value) for value in values]


@seeded
@given(texts.filter(lambda text: any(map(str.isalnum, text))))
def test_a_quoted_name_means_that_element_only(name):
    view = f"e1 button {json.dumps(name + ' more')}\ne2 button {json.dumps(name)}"
    assert read(f'Click the "{name}" button', view, values={}) == [("click", name)]


@seeded
@given(
    st.sampled_from([each for _, *said in UNDERSTOOD for each in said]),
    st.sampled_from(["{} if it shows", "Do not {}", "{} and log out", "{}, unless it is late", "{} or give up"]),
)
def test_no_understood_step_hides_a_condition_or_a_goal(instruction, frame):
    made = []
    with pytest.raises(ModelError):
        read(frame.format(instruction.strip().rstrip(".")), made=made)
    assert made == []


@seeded
@given(st.lists(st.sampled_from([*TRICKY, '"', "type", "Search", "select", "press", "Plan"]) | st.text(max_size=3)))
def test_any_text_gives_steps_on_named_elements_or_a_refusal(parts):
    instruction, made = " ".join(parts), []
    try:
        read(instruction, made=made)
    except ModelError as error:
        assert "declines" in error.message
    assert all(call[1].lower() in instruction.lower() for call in made if call[0] in ("click", "inputText"))
