"""The sample shop: a small API on loopback that keeps its data in memory."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from aiohttp import web

from toolcrib.core.tool import Json

PORT = 8750  # where the sample workspace expects it
PAGE_SIZE = 2
_DESCRIPTION = Path(__file__).parent / "workspace" / "tools" / "shop" / "_openapi.json"
_PRICES = {"MUG": 12.0, "TEAPOT": 34.0, "SENCHA": 9.5}


def _order(id: int, customer: str, state: str, **quantities: int) -> Json:
    net = sum(_PRICES[sku] * quantity for sku, quantity in quantities.items())
    return {
        "id": id,
        "customer": customer,
        "state": state,
        "amount": {"net": net, "gross": round(net * 1.19, 2), "currency": "EUR"},
        "lines": [{"sku": sku, "quantity": n, "unit_price": _PRICES[sku]} for sku, n in quantities.items()],
        "warehouse": {"site": "north", "aisle": id % 5 + 1, "carrier": "parcel", "insured": net > 50},
    }


def _refusal(status: int, message: str) -> web.Response:
    return web.json_response({"message": message}, status=status)


class Shop:
    def __init__(self) -> None:
        orders = (
            _order(7, "C-100", "shipped", MUG=2, SENCHA=1),
            _order(8, "C-100", "open", TEAPOT=1),
            _order(9, "C-100", "open", SENCHA=4),
            _order(10, "C-200", "delivered", TEAPOT=1, MUG=4),
        )
        self._orders = {str(order["id"]): order for order in orders}
        self._vouchers = {"WELCOME": {"code": "WELCOME", "customer": "C-100", "amount": 5, "redeemed": False}}

    async def describe(self, request: web.Request) -> web.Response:
        return web.Response(body=_DESCRIPTION.read_bytes(), content_type="application/json")

    async def list_orders(self, request: web.Request) -> web.Response:
        customer, page = request.query.get("customer"), request.query.get("page", "1")
        if not page.isdecimal():
            return _refusal(400, "The page must be a number.")
        orders = [order for order in self._orders.values() if customer in (None, order["customer"])]
        end = int(page) * PAGE_SIZE
        following = request.rel_url.update_query(page=int(page) + 1)
        headers = {"Link": f'<{following}>; rel="next"'} if end < len(orders) else {}
        return web.json_response(orders[end - PAGE_SIZE : end], headers=headers)

    async def get_order(self, request: web.Request) -> web.Response:
        order = self._orders.get(request.match_info["id"])
        return web.json_response(order) if order else _refusal(404, "There is no such order.")

    async def cancel_order(self, request: web.Request) -> web.Response:
        if (order := self._orders.get(request.match_info["id"])) is None:
            return _refusal(404, "There is no such order.")
        if order["state"] != "open":
            return _refusal(409, f"The order is {order['state']} already.")
        order["state"] = "cancelled"
        return web.json_response(order)

    async def get_voucher(self, request: web.Request) -> web.Response:
        voucher = self._vouchers.get(request.match_info["code"])
        return web.json_response(voucher) if voucher else _refusal(404, "There is no such voucher.")

    async def create_voucher(self, request: web.Request) -> web.Response:
        code = f"GIFT{len(self._vouchers):03}"
        self._vouchers[code] = {"code": code, **await request.json(), "redeemed": False}
        return web.json_response(self._vouchers[code], status=201)


@asynccontextmanager
async def open_shop(port: int = 0) -> AsyncIterator[str]:
    """Yields its URL."""
    shop, app = Shop(), web.Application()
    app.add_routes(
        [
            web.get("/openapi.json", shop.describe),
            web.get("/orders", shop.list_orders),
            web.get("/orders/{id}", shop.get_order),
            web.post("/orders/{id}/cancel", shop.cancel_order),
            web.get("/vouchers/{code}", shop.get_voucher),
            web.post("/vouchers", shop.create_voucher),
        ]
    )
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
        yield f"http://127.0.0.1:{runner.addresses[0][1]}"
    finally:
        await runner.cleanup()
