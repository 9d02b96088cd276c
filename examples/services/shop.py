"""A shop with a fault: an order that was cancelled after it had been paid can be paid again."""

from fastapi import FastAPI, HTTPException
from pydantic import BaseModel

app = FastAPI(title="Shop")


class NewOrder(BaseModel):
    item: str


class Order(NewOrder):
    id: int
    status: str = "open"


class Payment(BaseModel):
    order_id: int


orders: dict[int, Order] = {}


def get_order(order_id: int, *allowed_statuses: str) -> Order:
    if order_id not in orders:
        raise HTTPException(404)
    if orders[order_id].status not in allowed_statuses:
        raise HTTPException(409)
    return orders[order_id]


@app.post("/orders", status_code=201)
async def create(new_order: NewOrder) -> Order:
    order = Order(id=len(orders) + 1, item=new_order.item)
    orders[order.id] = order
    return order


@app.post("/payments")
async def pay(payment: Payment) -> None:
    get_order(payment.order_id, "open", "refunded").status = "paid"


@app.post("/orders/{order_id}/shipment")
async def ship(order_id: int) -> None:
    get_order(order_id, "paid").status = "shipped"


@app.delete("/orders/{order_id}")
async def cancel(order_id: int) -> None:
    order = get_order(order_id, "open", "paid")
    order.status = "refunded" if order.status == "paid" else "cancelled"
