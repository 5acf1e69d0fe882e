"""The shop's HTML."""

from html import escape

from .store import DELIVERY, SORTS

BANNER = """
<section class="banner" aria-label="Cookies">
  <p>We use a cookie for your cart and, if you agree, one to count visits.</p>
  <form method="post" action="/api/consent" data-fetch>
    <button name="choice" value="essential" class="quiet">Essential only</button>
    <button name="choice" value="all">Accept all</button>
  </form>
</section>"""

CARE = """
<div class="panel narrow">
  <h2>Water</h2><p>Wait until the top of the soil is dry, then soak it and let it drain.</p>
  <h2>Light</h2><p>Most of our plants like a bright spot out of the midday sun.</p>
</div>"""


def money(cents):
    return f"${cents / 100:,.2f}"


def options(labels, chosen=None):
    return "".join(f"<option{' selected' * (label == chosen)}>{label}</option>" for label in labels)


def text_field(label, name, kind="text", value=""):
    return f"""<label for="{name}">{label}</label>
      <input id="{name}" name="{name}" type="{kind}" value="{escape(value)}" required>"""


def alert(message):
    return f'<p role="alert" class="alert">{escape(message)}</p>' if message else ""


def layout(request, title, content):
    return f"""<!doctype html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <title>{title} · Fernway</title>
  <link rel="icon" href="/static/leaf.svg">
  <link rel="stylesheet" href="/static/shop.css">
  <script src="/static/shop.js"></script>
</head>
<body>
  <header>
    <a class="brand" href="/"><img src="/static/leaf.svg" alt="" width="26" height="26">Fernway</a>
    <nav id="menu" aria-label="Main">{menu(request.visit)}</nav>
  </header>
  <main><h1>{title}</h1>{content}</main>
  <footer>Fernway is a demo: nothing is sold. <a href="/care">Care guide</a></footer>
  <div id="toast" role="status"></div>
  <div id="consent">{"" if "consent" in request.cookies else BANNER}</div>
</body>
</html>"""


def menu(visit):
    links = f'<a href="/">Plants</a> <a href="/cart">Cart ({visit.cart.count})</a>'
    if visit.user is None:
        return f'{links} <a href="/login">Log in</a> <a class="button" href="/signup">Sign up</a>'
    return f"""{links} <a href="/orders">Orders</a> <a href="/account">Account</a>
      <span class="muted">Hello, {escape(visit.user.name)}</span>
      <form method="post" action="/logout"><button class="quiet">Log out</button></form>"""


def catalogue(products):
    return f"""
<form class="filters" role="search" action="/api/products" data-fetch data-live>
  <div><label for="q">Search</label><input id="q" name="q" type="search"></div>
  <div><label for="sort">Sort by</label><select id="sort" name="sort">{options(SORTS)}</select></div>
</form>
<div id="products">{product_list(products)}</div>"""


def product_list(products):
    if not products:
        return "<p>No plants match your search.</p>"
    return f'<ul class="cards" aria-label="Plants">{"".join(map(product_card, products))}</ul>'


def product_card(product):
    button = "<button>Add to cart</button>" if product.in_stock else "<button disabled>Sold out</button>"
    return f"""
<li class="card">
  {drawing(product.id)}
  <h2>{product.name}</h2>
  <p class="muted">{product.note}</p>
  <form method="post" action="/api/cart/{product.id}/add" data-fetch>
    <span class="price">{money(product.price)}</span> {button}
  </form>
</li>"""


def drawing(seed):
    """A potted plant that differs a little for each product."""
    pairs, width, spread = 1 + seed % 3, 20 - seed * 5 % 13, 40 + seed * 17 % 35
    leaves = "".join(
        f'<path d="M0 0Q{-width} -48 0 {-74 + 5 * abs(n)}Q{width} -48 0 0" transform="rotate({n * spread // pairs})"'
        f' fill="hsl({105 + seed * 7} 38% {32 + n % 2 * 11}%)"/>'
        for n in range(-pairs, pairs + 1)
    )
    return f"""<svg viewBox="-110 -86 220 128" aria-hidden="true" style="background: hsl({seed * 47} 38% 92%)">
      {leaves}<path d="M-20 -4h40l-6 36h-28z" fill="#c4744f"/><path d="M-23 -6h46v9h-46z" fill="#ad6140"/></svg>"""


def sign_up(error=""):
    return f"""
<form class="panel narrow" method="post" action="/signup">{alert(error)}
  {text_field("Name", "name")} {text_field("Email", "email", "email")} {text_field("Password", "password", "password")}
  <label class="choice"><input type="checkbox" name="terms" required> I accept the terms</label>
  <button>Create account</button>
</form>"""


def log_in(error=""):
    return f"""
<form class="panel narrow" method="post" action="/login">{alert(error)}
  {text_field("Email", "email", "email")} {text_field("Password", "password", "password")}
  <button>Log in</button>
</form>"""


def account(user):
    return f"""
<form class="panel narrow" method="post" action="/api/account" data-fetch>
  <p>Signed in as <strong>{escape(user.email)}</strong></p>
  {text_field("Name", "name", value=user.name)}
  <label class="choice">
    <input type="checkbox" name="newsletter"{" checked" * user.newsletter}> Send me the monthly newsletter
  </label>
  <button>Save changes</button>
</form>"""


def facts(rows):
    return f"<dl>{''.join(f'<div><dt>{term}</dt><dd>{escape(text)}</dd></div>' for term, text in rows.items())}</dl>"


def table(label, headings, rows):
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table aria-label="{label}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def cart_row(product, quantity):
    form = f'<form method="post" action="/api/cart/{product.id}/quantity" data-fetch'
    choices = options(range(1, max(quantity, 9) + 1), quantity)
    return [
        product.name,
        money(product.price),
        f'{form} data-live><select name="quantity" aria-label="Quantity">{choices}</select></form>',
        money(product.price * quantity),
        f'{form}><button name="quantity" value="0" class="quiet">Remove</button></form>',
    ]


def cart(cart):
    if not cart.quantities:
        return "<p>Your cart is empty.</p>"
    rows = [cart_row(product, quantity) for product, quantity in cart.quantities.items()]
    sums = {"Subtotal": money(cart.subtotal), "Discount": money(cart.discount), "Total": money(cart.total)}
    return f"""
<div class="columns">
  {table("Items", ["Plant", "Price", "Quantity", "Amount", "Action"], rows)}
  <section class="panel" aria-label="Summary">
    <form method="post" action="/api/cart/coupon" data-fetch>
      {text_field("Coupon code", "code", value=cart.coupon)} <button class="quiet">Apply</button>
    </form>
    {facts(sums)}
    <a class="button" href="/checkout">Check out</a>
  </section>
</div>"""


def checkout(cart, error=""):
    deliveries = "".join(
        f"""<label class="choice"><input type="radio" name="delivery" value="{name}"{" checked" * (not price)}>
          {name} ({money(price) if price else "free"})</label>"""
        for name, price in DELIVERY.items()
    )
    return f"""
<form class="panel narrow" method="post" action="/checkout">{alert(error)}
  {text_field("Street", "street")} {text_field("City", "city")}
  <label for="country">Country</label>
  <select id="country" name="country">{options(["Canada", "Ireland", "UK", "USA"], "USA")}</select>
  <fieldset><legend>Delivery</legend>{deliveries}</fieldset>
  {facts({"Before delivery": money(cart.total)})}
  <button>Place order</button>
</form>"""


def order(order):
    rows = [[each.name, count, money(each.price * count)] for each, count in order.cart.quantities.items()]
    details = {"Status": order.status, "Address": order.address, "Delivery": order.delivery}
    return f"""
<p>Thank you for your order, {escape(order.user.name)}.</p>
<div class="columns">
  {table("Items", ["Plant", "Quantity", "Amount"], rows)}
  <section class="panel" aria-label="Summary">{facts({**details, "Total": money(order.total)})}</section>
</div>"""


def order_row(order):
    cancel = f"""<form method="post" action="/api/orders/{order.number}/cancel" data-fetch
      data-confirm="Cancel order {order.number}?"><button class="quiet">Cancel</button></form>"""
    return [
        f'<a href="/orders/{order.number}">{order.number}</a>',
        f"{order.placed:%d %b %Y}",
        ", ".join(product.name for product in order.cart.quantities),
        money(order.total),
        f'<span class="status {order.status.lower()}">{order.status}</span>',
        cancel if order.status == "Processing" else "",
    ]


def order_table(orders):
    if not orders:
        return "<p>You have no orders yet.</p>"
    return table("Orders", ["Order", "Placed", "Plants", "Total", "Status", "Action"], map(order_row, orders.values()))
