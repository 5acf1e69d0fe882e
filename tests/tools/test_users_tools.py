import asyncio
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from io import StringIO

import pytest
from playwright.sync_api import Locator
from pydantic import BaseModel, Field

from pytest_pageai import CheckFailed, PageAIError, RecordingError, Tool, ToolError, tool
from tests.support.lab import DONE
from tests.support.model_server import Seen, call


@dataclass
class Product:
    name: str
    price: Decimal


class Priced(BaseModel):
    price: float


def test_the_signature_makes_the_schema():
    def search(page: "NotImported", text: "str", most: int = Field(5, ge=1), shop: str = "") -> "Neither":  # noqa: F821
        """Search
        the shop."""

    def results(page: int): ...

    made = Tool(partial(search, shop="A"))
    assert (made.name, made.description, made.schema["required"]) == ("search", "Search the shop.", ["text"])
    assert made.validate({"text": "a"}) == {"text": "a", "most": 5, "shop": "A"}
    with pytest.raises(ToolError, match="most: Input should be greater"):
        made.validate({"text": "a", "most": 0})
    assert list(Tool(results).parameters) == ["page"]


def test_arguments_of_page_run_arrive_intact(show):
    def echo(data: object, note: str = "", sink: StringIO | None = None):
        return data, note, sink

    def total(products: list[Priced], rows: list[dict]):
        yield sum(each.price for each in products), rows[0]["name"]

    page = show("<h1>Hi</h1>")
    page.run("rememberPageText", selector="h1", name="greeting")
    products, sink = [Product("{greeting}", Decimal("1.5"))], StringIO()
    for data in (products, {"a": ("{greeting}", b"x")}, {1, 2}, None, ["{x}", "{\\x}", "{*}"]):
        assert page.run(echo, data=data, note="{a} {#}", sink=sink) == (data, "{a} {#}", sink)
    assert page.run(total, products=products, rows=products) == [(1.5, "{greeting}")]
    assert page.run("runSandboxedJavaScriptCode", code="const greeting = 1; `${greeting}`") == "1"


def test_an_async_tool_may_use_the_page(show):
    async def press(page, button: Locator) -> str:
        async with asyncio.timeout(20):
            await asyncio.sleep(0)
            with page.expect_console_message() as heard:
                page.locator("button").and_(button).click()
        return f"{heard.value.text} {page.run('getText', selector='button')}"

    async def title(page) -> str:
        return await page.title()

    page = show("<button onclick=\"console.log('pressed')\">Go</button>")
    assert page.run(press, button="text=Go") == "pressed Go"
    with pytest.raises(ToolError, match=r"title raised TypeError.*without await"):
        page.run(title)


def test_records_pass_from_tool_to_tool_and_replay_runs_each_again(lab, caplog):
    stock = [Product("Pen", Decimal(2)), Product("Ink", Decimal(7))]

    def list_stock() -> list[Product]:
        return list(stock)

    def check_prices(products: list[Product], limits: list[Priced]) -> str:
        assert all(each.price <= limits[0].price for each in products), "too dear"
        return products[-1].name

    def audit(page):
        values = {"limits": [Priced(price=10)]}
        page.ai("Check the stock against {limits}, note the last", tools=[list_stock, check_prices], values=values)
        return page.input_value("input")

    lab.site["/"] = "<input aria-label=Note>"
    lab.record(
        audit,
        call("list_stock"),
        call("checkPrices", products="{list_stock}", limits="{limits}"),
        call("inputText", selector="input", text="Ink"),
        DONE,
    )
    stock.append(Product("Pad", Decimal(3)))
    with caplog.at_level("INFO", "pytest_pageai"):
        assert lab.replay(audit) == "Pad"
    assert "{check_prices} = Pad" in caplog.text
    assert "{check_prices} from step 2" in caplog.text
    stock.append(Product("Gold", Decimal(99)))
    with pytest.raises(CheckFailed, match="too dear"):
        lab.replay(audit)


def test_records_that_the_model_copied_out_are_read_afresh_on_replay(lab):
    stock = [{"name": "Pen", "price": 2}, {"name": "Ink", "price": 7}]

    def list_stock() -> list[dict]:
        return list(stock)

    def check_prices(products: list[Priced]) -> None:
        assert all(each.price < 10 for each in products), "too dear"

    def audit(page):
        page.ai("Check the stock", tools=[list_stock, check_prices])

    lab.site["/"] = "Hello"
    lab.record(audit, call("list_stock"), call("check_prices", products=stock), DONE)
    stock.append({"name": "Gold", "price": 99})
    with pytest.raises(CheckFailed, match="too dear"):
        lab.replay(audit)


def test_an_exception_goes_to_the_model_unless_errors_are_not_graceful(lab):
    def reserve(seat: int) -> None:
        if seat == 1:
            raise LookupError("taken")

    def book(page, given=reserve):
        page.ai("Book a seat", tools=[given])

    lab.site["/"] = "Hello"
    with pytest.raises(ToolError, match="LookupError: taken"):
        lab.record(partial(book, given=tool(graceful_errors=False)(reserve)), call("reserve", seat=1))
    lab.record(book, call("reserve", seat=1), call("reserve", seat=2), DONE)
    assert "LookupError: taken" in Seen(lab.model.requests[-2]).results[0]
    assert '"seat": 1' not in lab.recorded
    with pytest.raises(RecordingError, match=r"'reserve', which no longer exists\. Did you mean 'reserve_seat'"):
        lab.replay(partial(book, given=tool(name="reserve_seat")(reserve)))


def test_a_tool_that_cannot_work_is_named_with_its_place(lab):
    def untyped(amount): ...
    def get_text(): ...
    def opaque(sink: StringIO): ...

    lab.site["/"] = "Hello"
    with lab.run() as page:
        for function, fault in {
            untyped: r"'untyped' \(.*test_users_tools.py:\d+\): parameter 'amount' needs a type hint",
            get_text: r"same name: getText \(built in\) and get_text \(.*test_users_tools.py:\d+\)",
            opaque: "'opaque' .* takes something that a model cannot write",
        }.items():
            with pytest.raises(PageAIError, match=fault):
                page.ai("Do it", tools=[function])
    assert not lab.model.requests
