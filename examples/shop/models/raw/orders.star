# @description: Orders from the shop's API. Each run asks only for those that changed.
# @kind: merge
# @unique_key: id
# @incremental: updated_at
# @column: ordered_at TIMESTAMPTZ
# @column: updated_at TIMESTAMPTZ
# @constraint: status IN ('placed', 'shipped', 'cancelled')
# @retries: 2

params = {}
if incremental.start:
    params["updated_since"] = incremental.start
    print(f"Asking for the orders that changed since {incremental.start}")

def next_page(page):
    if not page["has_more"]:
        return None
    return params | {"after": page["data"][-1]["id"]}

for order in http.paginate("/orders", connection = "shop_api", params = params, items = "data", next = next_page):
    save.row(order)

print(f"Read {save.count()} orders")
