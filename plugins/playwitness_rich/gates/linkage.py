"""Linkage: one chain of ids from a purchase, through a merge and an order, back to resources."""

from collections.abc import Sequence

from playwitness.proof.values import quote
from playwitness_contracts.decision import GateResult
from playwitness_rich.books import figure
from playwitness_rich.events import (
    Heard,
    Id,
    ItemBought,
    ItemsMerged,
    OrderFilled,
    OrderOpened,
    Payload,
    RoundStarted,
    of_kind,
)
from playwitness_rich.gates.results import defect, passed, undecided


def linkage(heard: Sequence[Heard[Payload]]) -> GateResult:
    """It follows the chain link by link. Only a link that was made, and fails, is a defect."""
    paid_for: set[Id] = set()
    merged: set[Id] = set()
    opened: set[Id] = set()
    unpaid = 0
    for each in heard:
        match each.event:
            case RoundStarted():
                paid_for, merged, opened = set(), set(), set()
            case OrderOpened(order_id=order_id):
                opened.add(order_id)
            case _ if each.cause is None:
                pass
            case ItemBought() as bought if bought.spent > 0:
                paid_for.add(bought.item_id)
            case ItemsMerged() as merge if (paid_for | merged).intersection(merge.source_ids):
                merged.add(merge.item_id)
            case OrderFilled() as fill if fill.item_id in merged and fill.order_id in opened:
                if fill.paid > 0:
                    return passed(
                        f"Bought items merged into {quote(fill.item_id)}, which filled "
                        f"{quote(fill.order_id)} and paid {figure(fill.paid)}."
                    )
                unpaid += 1
    if unpaid:
        reason = f"Orders filled with a merged item: {unpaid}. None of them raised the balance."
        return defect("order", reason)
    return _broken_link(heard) or _missing_link(heard)


def _broken_link(heard: Sequence[Heard[Payload]]) -> GateResult | None:
    bought = [each.event for each in of_kind(heard, ItemBought)]
    merges = [each.event for each in of_kind(heard, ItemsMerged)]
    fills = [each.event for each in of_kind(heard, OrderFilled)]
    items = {each.item_id for each in bought} | {each.item_id for each in merges}
    orders = {each.event.order_id for each in of_kind(heard, OrderOpened)}
    shops = [shop for each in of_kind(heard, RoundStarted) for shop in each.event.shops]
    priced = {s.kind for s in shops} - {s.kind for s in shops if not s.cost}
    asked = [h.event for h in of_kind(heard, ItemBought) if h.cause is not None]
    if any(each.kind in priced for each in asked) and all(each.spent <= 0 for each in bought):
        return defect("resource", "Buying never lowers the balance, though the shops have a cost.")
    if merges and not any(items.intersection(each.source_ids) for each in merges):
        source = quote(merges[0].source_ids[0])
        return defect("merge", f"Merges use items that were never reported, such as {source}.")
    if fills and not any(each.item_id in items for each in fills):
        item = quote(fills[0].item_id)
        return defect("order", f"Orders take items that were never reported, such as {item}.")
    if fills and not any(each.order_id in orders for each in fills):
        order = quote(fills[0].order_id)
        return defect("order", f"The filled orders were never opened, such as {order}.")
    return None


def _missing_link(heard: Sequence[Heard[Payload]]) -> GateResult:
    if not any(each.event.spent > 0 for each in of_kind(heard, ItemBought)):
        return undecided("resource", "No resource was seen to be spent on an item.")
    if not of_kind(heard, ItemsMerged):
        return undecided("merge", "Items were bought, but none was seen to merge.")
    return undecided("order", "No input filled an order with an item merged from bought ones.")
