"""The shop's data and rules, in memory. Money is in cents."""

from dataclasses import dataclass, field
from datetime import date, timedelta

DEMO_EMAIL = "ada@example.com"
DEMO_PASSWORD = "moss-and-pebbles-42"
COUPONS = {"SPRING10": 10}  # per cent off
DELIVERY = {"Standard": 0, "Express": 900}


class Refused(Exception):
    """A request that breaks a rule. The message is for the customer."""


@dataclass(frozen=True)
class Product:
    id: int
    name: str
    note: str
    price: int
    in_stock: bool = True


PRODUCTS = {
    product.id: product
    for product in [
        Product(1, "Monstera", "Big split leaves for a bright corner.", 4200),
        Product(2, "Boston Fern", "Soft fronds that love a bathroom.", 1850),
        Product(3, "Snake Plant", "Thrives on neglect.", 2400),
        Product(4, "Fiddle Leaf Fig", "A small tree for a tall room.", 12000),
        Product(5, "Monstera Mini", "The same look, shelf sized.", 1600),
        Product(6, "Staghorn Fern", "Hangs on a wall like a trophy.", 3100),
        Product(7, "Aloe Vera", "Happiest on a sunny sill.", 950),
        Product(8, "Olive Tree", "Silver leaves for the balcony.", 6800, in_stock=False),
    ]
}

SORTS = {
    "Featured": lambda product: product.id,
    "Price: low to high": lambda product: product.price,
    "Price: high to low": lambda product: -product.price,
    "Name": lambda product: product.name,
}


def find_products(query, sort):
    found = [product for product in PRODUCTS.values() if query.strip().lower() in product.name.lower()]
    return sorted(found, key=SORTS.get(sort, SORTS["Featured"]))


@dataclass
class Cart:
    quantities: dict[Product, int] = field(default_factory=dict)
    coupon: str = ""

    @property
    def count(self):
        return sum(self.quantities.values())

    @property
    def subtotal(self):
        return sum(product.price * quantity for product, quantity in self.quantities.items())

    @property
    def discount(self):
        return self.subtotal * COUPONS.get(self.coupon, 0) // 100

    @property
    def total(self):
        return self.subtotal - self.discount

    def add(self, product):
        if not product.in_stock:
            raise Refused(f"{product.name} is sold out.")
        self.quantities[product] = self.quantities.get(product, 0) + 1

    def set_quantity(self, product, quantity):
        if quantity > 0:
            self.quantities[product] = quantity
        else:
            self.quantities.pop(product, None)

    def apply(self, code):
        if code.upper() not in COUPONS:
            raise Refused("We do not know that code.")
        self.coupon = code.upper()


@dataclass
class User:
    name: str
    email: str
    password: str  # A real shop would keep a hash.
    newsletter: bool = False


@dataclass
class Order:
    number: int
    user: User
    cart: Cart
    address: str
    delivery: str
    placed: date
    status: str = "Processing"

    @property
    def total(self):
        return self.cart.total + DELIVERY[self.delivery]


@dataclass
class Visit:
    user: User | None = None
    cart: Cart = field(default_factory=Cart)


class Store:
    """Starts with one customer, who has three orders."""

    def __init__(self):
        self.users, self.orders, self.visits = {}, {}, {}
        ada = self.sign_up("Ada", DEMO_EMAIL, DEMO_PASSWORD)
        for product_id, days_ago, status in [(4, 30, "Delivered"), (7, 2, "Processing"), (3, 1, "Processing")]:
            order = self.place_order(ada, Cart({PRODUCTS[product_id]: 1}), "1 Mill Lane, Leeds, UK", "Standard")
            order.placed -= timedelta(days=days_ago)
            order.status = status

    def sign_up(self, name, email, password):
        if email in self.users:
            raise Refused("That email already has an account.")
        if len(password) < 8:
            raise Refused("Choose a password of at least 8 characters.")
        self.users[email] = User(name, email, password)
        return self.users[email]

    def log_in(self, email, password):
        user = self.users.get(email)
        if user is None or user.password != password:
            raise Refused("Wrong email or password.")
        return user

    def place_order(self, user, cart, address, delivery):
        if not cart.quantities:
            raise Refused("Your cart is empty.")
        number = 1001 + len(self.orders)
        self.orders[number] = Order(number, user, cart, address, delivery, date.today())
        return self.orders[number]

    def orders_of(self, user):
        return {number: order for number, order in reversed(self.orders.items()) if order.user is user}
