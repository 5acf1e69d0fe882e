import json
import time
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from pytest_pageai import CheckFailed, RecordingMissing
from pytest_pageai.text.quantities import read_date, read_number

from .support.lab import DONE
from .support.model_server import call
from .support.pages import HITS, team


class Order(BaseModel):
    number: int
    total: Decimal
    placed: date
    link: str
    note: str | None = None


def orders(*rows, columns=("Order", "Total", "Placed", "Note")):
    def cells(number, total, note):
        cell = {
            "Order": f"<a href='/orders/{number}'>#{number}</a>",
            "Total": total,
            "Placed": "Jan 5, 2027",
            "Note": note,
        }
        return "".join(f"<td>{cell[column]}" for column in columns)

    head = "".join(f"<th>{column}" for column in columns)
    body = "".join(f"<tr>{cells(*row)}" for row in rows) or "<tr><td colspan=4>No orders yet"
    return f"<h1>Orders</h1><table><thead><tr>{head}<tbody>{body}</table>"


def read_orders(page, schema=list[Order]):
    return page.ai.extract("all orders", schema)


def point_at_orders(seen):
    link = seen.ref("link", "#7001")
    item = {
        "number": link,
        "total": seen.ref('"$1,299.00"'),
        "placed": seen.ref('"Jan 5, 2027"'),
        "link": {"selector": link, "attribute": "href"},
        "note": seen.ref('"Gift"'),
    }
    # Models also send an object as its JSON text.
    return call("readData", data=json.dumps({"each": seen.ref("row", line="#7001"), "item": item}))


def test_a_table_is_read_afresh_by_its_columns(lab):
    lab.site["/"] = orders((7001, "$1,299.00", "Gift"), (7002, "$5.50", ""))
    first = lab.record(read_orders, point_at_orders, DONE)
    assert first[0] == Order(
        number=7001, total="1299.00", placed=date(2027, 1, 5), link=f"{lab.site.url}/orders/7001", note="Gift"
    )
    assert not any(value in lab.recorded for value in ("7001", "299", "Gift"))

    lab.site["/"] = orders(
        (1, "-$3.00", "a"), (2, "$4", "b"), (3, "$10", "c"), columns=("Note", "Placed", "Total", "Order")
    )
    assert [(each.number, each.total, each.note) for each in lab.replay(read_orders)] == [
        (1, -3, "a"),
        (2, 4, "b"),
        (3, 10, "c"),
    ]

    lab.site["/"] = orders()
    assert lab.replay(read_orders) == []

    for page, cause in [
        (orders((1, "$3", ""), columns=("Order", "Total", "Placed")), 'no column "Note"'),
        (orders((1, "Ask us", "")), "data.0.total: 'Ask us' holds 0 numbers"),
        ("<h1>Orders</h1><p>Something went wrong", "there is no list"),
    ]:
        lab.site["/"] = page
        with pytest.raises(CheckFailed, match=cause):
            lab.replay(read_orders, timeout=200)
    with pytest.raises(RecordingMissing, match="another schema"):
        lab.replay(lambda page: read_orders(page, list[int]))


@dataclass
class Product:
    name: str
    price: float
    tags: list[str]
    sale: str | None


def test_a_list_that_is_still_filling_is_read_whole(lab):
    def read(page):
        return page.ai.extract("the names", list[str])

    lab.site["/"] = "<ul id=list><li>Ada<li>Bob</ul>"
    lab.record(read, call("readData", data={"each": "text=Ada"}), DONE)
    lab.site["/more"] = lambda sent: time.sleep(0.5) or ""
    lab.site["/"] = "<ul id=list><li>Ada</ul><script>fetch('/more').then(() => list.innerHTML += '<li>Cy')</script>"
    assert lab.replay(read) == ["Ada", "Cy"]

    # Changes inside a shadow root are not counted.
    lab.site["/"] = """<div id=host><template shadowrootmode=open><ul><li>Ada</ul></template></div>
        <script>fetch("/more").then(() => host.shadowRoot.firstChild.innerHTML += "<li>Cy")</script>"""
    assert lab.replay(read) == ["Ada", "Cy"]


def test_cards_with_nested_lists_and_optional_parts(lab):
    def shop(*products):
        cards = "".join(
            f"<div class=card>{'<span class=sale>Sale</span>' * sale}<span class=name>{name}</span>"
            f"<span class=price>{price}</span>"
            f"<ul>{''.join(f'<li>{tag}' for tag in tags)}</ul></div>"
            for name, price, tags, sale in products
        )
        return f"<html lang=de><h1>Shop</h1><div class=grid>{cards}</div>"

    def point(seen):
        item = {
            "name": seen.ref('"Mug"'),
            "price": seen.ref('"1.299 €"'),
            "tags": {"each": seen.ref('"blue"')},
            "sale": seen.ref('"Sale"'),
        }
        return call("readData", data={"each": ".card >> nth=0", "item": item})

    def read(page):
        return page.ai.extract("the products", list[Product])

    lab.site["/"] = shop(("Mug", "1.299 €", ["blue", "large"], True), ("Cup", "2,50 €", [], False))
    assert lab.record(read, point, DONE) == [
        Product("Mug", 1299, ["blue", "large"], "Sale"),
        Product("Cup", 2.5, [], None),
    ]
    lab.site["/"] = shop(("Pot", "7 €", ["red"], False))
    assert lab.replay(read) == [Product("Pot", 7, ["red"], None)]


def test_a_flow_returns_data_from_the_page_that_it_ends_on(lab):
    class Receipt(BaseModel):
        number: int
        total: float

    def buy(page):
        return page.ai("Buy it", schema=Receipt).data

    def receipt(number, total):
        sums = f"<dl><dt>Shipping<dd>$5.00<dt>Total<dd>{total}</dl>"
        return f"<h1>Thanks</h1><p>Your order is {number}, due in 3 days</p>{sums}"

    def point(seen):
        number = {"selector": "text=Your order", "pattern": r"order is (\d+)"}
        return call("readData", data={"number": number, "total": seen.ref('"$42.00"')})

    lab.site["/"], lab.site["/done"] = "<a href=/done>Buy</a>", receipt(1001, "$42.00")
    assert lab.record(buy, call("click", selector="text=Buy"), DONE, point, DONE) == Receipt(number=1001, total=42)
    assert "Call readData first" in lab.model.requests[2]["messages"][-2]["content"]
    lab.site["/done"] = receipt(1002, "$5.00")
    assert lab.replay(buy) == Receipt(number=1002, total=5)


def test_locate_gives_a_live_locator_and_within_narrows_a_call(lab):
    def button(page, name):
        return page.ai.locate("the Delete button of {name}", values={"name": name})

    def role(page, name):
        return page.ai.extract("the role", str, within=page.get_by_role("row").filter(has_text=name))

    def body(page, name="Carol"):
        found = button(page, name)
        page.set_content(team("Zed", name, "Bob").replace("Member", "Owner").replace(HITS, ""))
        return found.get_attribute("data-hit"), found.all_inner_texts(), role(page, name)

    lab.site["/"] = team("Bob", "Carol", "Dan")
    pick = lambda seen: call("pickElement", selector=seen.ref("button", "Delete", line="Carol"))  # noqa: E731
    point = lambda seen: call("readData", data=seen.ref('"Owner"'))  # noqa: E731
    assert lab.record(body, pick, point, DONE) == ("Carol", ["Delete"], "Owner")
    assert lab.replay(lambda page: body(page, "Dan")) == ("Dan", ["Delete"], "Owner")


@settings(derandomize=True, max_examples=200, database=None)
@given(
    st.decimals(-(10**9), 10**9, places=2), st.sampled_from([(",", ".", "en"), (".", ",", "de"), ("\u202f", ",", "fr")])
)
def test_any_amount_reads_back(amount, style):
    text = f"{abs(amount):,}".translate({ord(","): style[0], ord("."): style[1]})
    assert Decimal(read_number(f"Total: {'-' * (amount < 0)}${text} due", style[2])) == amount


@pytest.mark.parametrize("text", ["3 of 10", "1.2k", "none", "1.2.3", "12,34,5"])
def test_what_is_not_one_number_is_refused(text):
    with pytest.raises(ValueError, match="number"):
        read_number(text, "en")


def test_an_ambiguous_date_is_refused():
    assert read_date("13/02/2027") == read_date("Saturday, February 13th, 2027") == "2027-02-13T00:00:00"
    with pytest.raises(ValueError, match="ambiguous"):
        read_date("01/02/2027")
