"""Look around by hand: run `python -m shop` in the examples folder."""

from .app import Shop
from .server import serve
from .store import DEMO_EMAIL, DEMO_PASSWORD

with serve(Shop()) as url:
    input(f"The shop is at {url}. Log in as {DEMO_EMAIL} with {DEMO_PASSWORD}. Enter stops it. ")
