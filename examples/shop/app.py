"""The shop's routes. Forms marked data-fetch get JSON back: a toast, and parts of the page to replace."""

import mimetypes
import secrets
import threading
from http import HTTPStatus
from pathlib import Path

from . import pages
from .store import PRODUCTS, Cart, Refused, Store, Visit, find_products
from .web import ROUTES, Request, Response, as_json, redirect, route


class Shop:
    """The WSGI app."""

    def __init__(self):
        self.store = Store()
        self._lock = threading.Lock()

    def __call__(self, environ, start_response):
        request = Request(environ)
        session = request.cookies.get("session") or secrets.token_hex(16)
        with self._lock:
            request.store = self.store
            request.visit = self.store.visits.setdefault(session, Visit())
            response = dispatch(request)
        headers = [("Content-Type", f"{response.content_type}; charset=utf-8"), *response.headers]
        if "session" not in request.cookies:
            headers.append(("Set-Cookie", f"session={session}; Path=/; HttpOnly; SameSite=Lax"))
        start_response(f"{response.status} {HTTPStatus(response.status).phrase}", headers)
        return [] if request.method == "HEAD" else [response.body.encode()]


def dispatch(request):
    for method, pattern, private, handler in ROUTES:
        if method == request.method.replace("HEAD", "GET") and (match := pattern.fullmatch(request.path)):
            if private and request.visit.user is None:
                return redirect("/login")
            try:
                return handler(request, *match.groups())
            except Refused as refusal:
                return as_json(422, toast=str(refusal))
    return not_found(request)


def show(request, title, content, status=200):
    return Response(pages.layout(request, title, content), status)


def not_found(request):
    return show(request, "Page not found", '<p><a href="/">Back to the plants</a></p>', 404)


@route("GET", r"/static/(shop\.css|shop\.js|leaf\.svg)")
def static(request, name):
    text = (Path(__file__).parent / "static" / name).read_text(encoding="utf-8")
    return Response(text, 200, mimetypes.guess_type(name)[0], [("Cache-Control", "max-age=60")])


@route("GET", "/")
def catalogue(request):
    return show(request, "Plants", pages.catalogue(find_products("", "Featured")))


@route("GET", "/api/products")
def search(request):
    return as_json(parts={"products": pages.product_list(find_products(request["q"], request["sort"]))})


@route("GET", "/care")
def care(request):
    return show(request, "Care guide", pages.CARE)


@route("POST", "/api/consent")
def consent(request):
    response = as_json(parts={"consent": ""})
    response.headers.append(("Set-Cookie", f"consent={int(request['choice'] == 'all')}; Path=/; SameSite=Lax"))
    if request["choice"] == "all":
        response.headers.append(("Set-Cookie", f"analytics={secrets.token_hex(8)}; Path=/; SameSite=Lax"))
    return response


@route("GET", "/signup")
def sign_up_form(request):
    return show(request, "Create your account", pages.sign_up())


@route("POST", "/signup")
def sign_up(request):
    try:
        request.visit.user = request.store.sign_up(request["name"], request["email"], request["password"])
    except Refused as refusal:
        return show(request, "Create your account", pages.sign_up(str(refusal)), 422)
    return redirect("/account")


@route("GET", "/login")
def log_in_form(request):
    return show(request, "Log in", pages.log_in())


@route("POST", "/login")
def log_in(request):
    try:
        request.visit.user = request.store.log_in(request["email"], request["password"])
    except Refused as refusal:
        return show(request, "Log in", pages.log_in(str(refusal)), 422)
    return redirect("/")


@route("POST", "/logout")
def log_out(request):
    request.visit.user = None
    return redirect("/login")


@route("GET", "/account", private=True)
def account(request):
    return show(request, "Your account", pages.account(request.visit.user))


@route("POST", "/api/account", private=True)
def save_account(request):
    user = request.visit.user
    user.name = request["name"]
    user.newsletter = bool(request["newsletter"])
    return as_json(toast="Account saved", parts={"menu": pages.menu(request.visit)})


def cart_changed(request, toast):
    visit = request.visit
    return as_json(toast=toast, parts={"menu": pages.menu(visit), "cart": pages.cart(visit.cart)})


@route("GET", "/cart")
def cart(request):
    return show(request, "Your cart", f'<div id="cart">{pages.cart(request.visit.cart)}</div>')


@route("POST", r"/api/cart/([1-8])/add")
def add_to_cart(request, product_id):
    product = PRODUCTS[int(product_id)]
    request.visit.cart.add(product)
    return cart_changed(request, f"{product.name} added to your cart")


@route("POST", r"/api/cart/([1-8])/quantity")
def set_quantity(request, product_id):
    request.visit.cart.set_quantity(PRODUCTS[int(product_id)], int(request["quantity"]))
    return cart_changed(request, "Cart updated")


@route("POST", "/api/cart/coupon")
def apply_coupon(request):
    request.visit.cart.apply(request["code"])
    return cart_changed(request, "Coupon applied")


@route("GET", "/checkout", private=True)
def checkout_form(request):
    return show(request, "Checkout", pages.checkout(request.visit.cart))


@route("POST", "/checkout", private=True)
def checkout(request):
    visit = request.visit
    address = ", ".join([request["street"], request["city"], request["country"]])
    try:
        order = request.store.place_order(visit.user, visit.cart, address, request["delivery"])
    except Refused as refusal:
        return show(request, "Checkout", pages.checkout(visit.cart, str(refusal)), 422)
    visit.cart = Cart()
    return redirect(f"/orders/{order.number}")


@route("GET", "/orders", private=True)
def orders(request):
    table = pages.order_table(request.store.orders_of(request.visit.user))
    return show(request, "Your orders", f'<div id="orders">{table}</div>')


@route("GET", r"/orders/(\d+)", private=True)
def order_page(request, number):
    order = request.store.orders_of(request.visit.user).get(int(number))
    return show(request, f"Order {order.number}", pages.order(order)) if order else not_found(request)


@route("POST", r"/api/orders/(\d+)/cancel", private=True)
def cancel_order(request, number):
    own = request.store.orders_of(request.visit.user)
    order = own.get(int(number))
    if order is None or order.status != "Processing":
        raise Refused("That order cannot be cancelled.")
    order.status = "Cancelled"
    return as_json(toast=f"Order {number} cancelled", parts={"orders": pages.order_table(own)})
