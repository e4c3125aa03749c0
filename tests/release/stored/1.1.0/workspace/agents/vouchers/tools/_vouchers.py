from toolcrib import CallError


def tidy_code(args, ctx):
    return {"code": args["code"].strip().upper()}


def give(order, args, ctx):
    if order["state"] not in ("shipped", "delivered"):
        raise CallError(f"Order {args['id']} is {order['state']}, so no voucher is due.")
    ctx.progress("Making the voucher")
    voucher = {
        "customer": order["customer"],
        "amount": round(order["amount"]["gross"] * ctx.options["share"]),
    }
    return ctx.api.post("/vouchers", json=voucher).raise_for_status().json()
