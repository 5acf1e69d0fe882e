"""A named flow in a file of its own."""


def sign_in(page):
    page.ai(
        "Sign in as {user} with {password}", values={"user": "Ada"}, secrets={"password": "Canary-1"}, name="sign-in"
    )
