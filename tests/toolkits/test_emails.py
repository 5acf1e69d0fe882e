from email.message import EmailMessage

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pytest_pageai.tools.toolkits.emails import read_email

FOOTER = "\n\nOrder 77120934, $1299.00, 2027-01-02. Call +1 555 010 9999.\n© 2027 ACME, 1200 Main St, CA 94107"
WORDINGS = [
    "Your verification code is {}.",
    "Your code: {}",
    "{} is your Acme sign-in code",
    "Enter this code to finish setting up your account:\n\n    {}\n\nIt expires in 1440 minutes.",
    "Use the code below to sign in.\n\n*{}*\n",
    "Your one-time password for order 5512 is {}",
    "Use code {} within 10 minutes",
    "Ihr Bestätigungscode lautet {}",
    "您的验证码是{}，请勿泄露",
]


def email_of(body, subtype="plain", subject="Hello"):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(body, subtype=subtype)
    return read_email(message.as_bytes())


@pytest.mark.parametrize("wording", WORDINGS)
@settings(derandomize=True, max_examples=15, deadline=None)
@given(code=st.text("0123456789", min_size=4, max_size=8) | st.text("ABCXYZ2345", min_size=6, max_size=8))
@example(code="2027")
@example(code="QWERTY")
@example(code="AB12-CD34")
@example(code="a1b2c3")
def test_the_code_is_found_whatever_it_happens_to_be(wording, code):
    assert email_of(wording.format(code) + FOOTER).codes == [code]


@pytest.mark.parametrize(
    "html",
    [
        "<p>Your code is 123 456</p>",
        "<p>Your code is 123-456</p>",
        "<p>Your code</p><table><tr><td>1<td>2<td>3<td>4<td>5<td>6</table>",
        "<p>Your code</p><table><tr>" + "".join(f"<td><div>{digit}</div></td>" for digit in "123456"),
        "<p>Your code:&nbsp;123&zwnj;456</p>",
        "<h1>Vahvista</h1><h2>123456</h2>",
        "<p>Enter 123456 to confirm your address.</p>",
        "<h1>WELCOME</h1><p>Here is your code.</p><h2>123456</h2><h3>THANKS</h3>",
        "<p>Enter 123456 in the code field.</p><p>Zip code: 94107</p>",
    ],
)
def test_codes_in_html(html):
    assert email_of(f"{html}<p>{FOOTER}</p>", "html").codes[0] == "123456"


def test_a_code_in_the_subject():
    assert email_of("Welcome", subject="884213 is your code").codes == ["884213"]


def test_other_numbers_are_not_codes():
    text = "Thanks, user4821@example.test! Zip code: 94107. See https://app.test/?code=123456" + FOOTER
    assert email_of(text).codes == []


def test_links_in_text():
    text = "Go to https://a.test/x?t=1&u=2. (Or https://b.test/y), <https://c.test/A_(b)>\n[Help](https://d.test)"
    expected = ["https://a.test/x?t=1&u=2", "https://b.test/y", "https://c.test/A_(b)", "https://d.test"]
    assert email_of(text).links == expected


def test_links_in_html():
    html = """<link href="https://a.test/css"><a href="https://a.test/"><img alt="Home" src="https://a.test/i"></a>
        <a href="mailto:a@a.test">Mail</a><a href=" https://a.test/v ">Verify <b>now</b></a>"""
    email = email_of(html, "html")
    assert (email.links, email.link_texts) == (
        ["https://a.test/", "https://a.test/v"],
        ["Home", "Verify now"],
    )
