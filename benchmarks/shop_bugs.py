"""Edits that break the example shop, and the means to run the examples on an edited copy."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent


@dataclass(frozen=True)
class Edit:
    name: str
    test: str  # the example that should notice it
    file: str
    old: str
    new: str


# fmt: off
BUGS = [
    # The server fails or forgets.
    Edit("Checkout answers 500", "test_checkout", "app.py", 'request["country"]])', "request.country])"),
    Edit("Log-in bounces back to the form", "test_log_out", "app.py",
         "request.visit.user = request.store.log_in", "request.visit.users = request.store.log_in"),
    Edit("Any password is accepted", "test_a_wrong_password", "store.py", " or user.password != password", ""),
    Edit("Log-out keeps the session", "test_log_out", "app.py", "    request.visit.user = None\n", ""),
    Edit("Orders are open to anyone", "test_log_out", "app.py",
         '"/orders", private=True)', '"/orders")'),
    Edit("Sign-up drops the + part of the address", "test_sign_up", "store.py", "User(name, email, password)",
         'User(name, email.split("+")[0] + "@" + email.split("@")[1], password)'),
    Edit("The newsletter choice is not saved", "test_change_the_account", "app.py",
         'bool(request["newsletter"])', 'request["newsletter"] == "true"'),
    Edit("The cart is kept after checkout", "test_checkout", "app.py", "    visit.cart = Cart()\n", ""),
    Edit("Cancelling is shown but not saved", "test_cancel_an_order", "app.py", '    order.status = "Cancelled"\n',
         '    own[order.number] = type(order)(**{**vars(order), "status": "Cancelled"})\n'),
    Edit("A toast says saved, but the server refused", "test_change_the_account", "app.py",
         'as_json(toast="Account saved"', 'as_json(500, toast="Account saved"'),
    Edit("Guests are sent from the catalogue to the log-in", "test_add_to_cart", "app.py",
         '@route("GET", "/")', '@route("GET", "/", private=True)'),
    # The result is wrong.
    Edit("Express delivery is not charged", "test_checkout", "store.py", " + DELIVERY[self.delivery]", ""),
    Edit("The discount is shown but not taken off", "test_change_the_cart", "store.py",
         "self.subtotal - self.discount", "self.subtotal"),
    Edit("Subtotal and total are swapped", "test_change_the_cart", "pages.py",
         '"Subtotal": money(cart.subtotal), "Discount": money(cart.discount), "Total": money(cart.total)',
         '"Subtotal": money(cart.total), "Discount": money(cart.discount), "Total": money(cart.subtotal)'),
    Edit("The total has a minus sign", "test_change_the_cart", "pages.py",
         '"Total": money(cart.total)', '"Total": "-" + money(cart.total)'),
    Edit("One click adds two", "test_add_to_cart", "store.py", "get(product, 0) + 1", "get(product, 1) + 1"),
    Edit("The cart names a lookalike plant", "test_add_to_cart", "pages.py", "        product.name,\n",
         '        product.name + " Mini" * (product.id == 1),\n'),
    Edit("A removed item stays as an empty row", "test_change_the_cart", "store.py",
         "self.quantities.pop(product, None)", "self.quantities[product] = 0"),
    Edit("Cancelling hits the newest order", "test_cancel_an_order", "app.py",
         "own.get(int(number))\n    if order is None or", "own[max(own)]\n    if order is None or"),
    Edit("Cancelling hits every open order", "test_cancel_an_order", "app.py", '    order.status = "Cancelled"\n',
         '    for each in own.values():\n        each.status = "Cancelled"\n'),
    Edit("Prices are sorted as text", "test_sort_by_price", "store.py",
         "lambda product: product.price", "lambda product: str(product.price)"),
    Edit("Search minds letter case", "test_search", "store.py", "in product.name.lower()", "in product.name"),
    Edit("The order has the wrong country", "test_checkout", "app.py", 'request["country"]])', '"USA"])'),
    # The page is broken.
    Edit("Save does nothing", "test_change_the_account", "pages.py",
         "<button>Save changes", '<button type="button">Save changes'),
    Edit("A script error stops the toast", "test_change_the_account", "static/shop.js",
         'getElementById("toast")', 'getElementById("toasts")'),
    Edit("Place order is disabled", "test_checkout", "pages.py", "<button>Place order", "<button disabled>Place order"),
    Edit("An invisible layer covers the page", "test_add_to_cart", "static/shop.css", "#toast:not(:empty) {",
         "#toast:empty { position: fixed; inset: 0; }\n#toast:not(:empty) {"),
    Edit("Cancel no longer asks first", "test_cancel_an_order", "pages.py", "data-confirm=", "data-confirms="),
    Edit("Every form is sent twice", "test_add_to_cart", "static/shop.js",
         "  send(form, event.submitter).catch", "  send(form, event.submitter);\n  send(form, event.submitter).catch"),
    Edit("A sold-out plant can be added", "test_a_sold_out", "pages.py", "<button disabled>Sold", "<button>Sold"),
    # What the test needs is gone, and something like it is left.
    Edit("Monstera is missing; Monstera Mini is left", "test_checkout", "store.py",
         "in PRODUCTS.values() if", "in list(PRODUCTS.values())[1:] if"),
    Edit("One order has lost its Cancel button", "test_cancel_an_order", "pages.py",
         'cancel if order.status == "Processing"', "cancel if order.number == 1003"),
    Edit("Express delivery is not offered", "test_checkout", "pages.py",
         "in DELIVERY.items()", "in DELIVERY.items() if not price"),
    Edit("The Check out link is gone", "test_checkout", "pages.py",
         '<a class="button" href="/checkout">Check out</a>', '<a class="button" href="/">Keep shopping</a>'),
    Edit("The terms box is gone", "test_sign_up", "pages.py",
         '<input type="checkbox" name="terms" required> I accept the terms',
         '<input type="checkbox" name="offers"> Send me offers'),
    Edit("The Apply button is gone", "test_change_the_cart", "pages.py", ' <button class="quiet">Apply</button>', ""),
    Edit("The total is not shown", "test_change_the_cart", "pages.py", ', "Total": money(cart.total)', ""),
    # Audits.
    Edit("Fields have lost their labels", "test_accessibility", "pages.py", '<label for="{name}">', "<label>"),
    Edit("A footer link is broken", "test_no_link", "pages.py", 'href="/care"', 'href="/care-guide"'),
    Edit("Analytics is set without consent", "test_declining", "app.py",
         'if request["choice"] == "all":', 'if request["choice"]:'),
]
# fmt: on

# No bug: a model can repair this, which shows that the one in `eager_model` is able to.
REWORDING = Edit("Place order is now Buy now", "test_checkout", "pages.py", ">Place order<", ">Buy now<")


def copy_examples(folder: Path, edit: Edit | None = None) -> None:
    shutil.copytree(ROOT / "examples", folder, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
    if edit is not None:
        file = folder / "shop" / edit.file
        source = file.read_text(encoding="utf-8")
        if source.count(edit.old) != 1:
            raise LookupError(f"{edit.name}: {edit.old!r} is in {edit.file} {source.count(edit.old)} times, not once.")
        file.write_text(source.replace(edit.old, edit.new), encoding="utf-8")


def run_pytest(folder: Path, *arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    """Run with none of the caller's settings, so that no real model can be asked."""
    environment = {name: text for name, text in os.environ.items() if not name.startswith(("OPENAI_", "PAGEAI_"))}
    return subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "--tb=short", *arguments],
        cwd=folder,
        env={**environment, "PYTHONPATH": str(ROOT), **variables},
        capture_output=True,
        encoding="utf-8",
    )
