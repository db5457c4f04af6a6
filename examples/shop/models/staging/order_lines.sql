-- @description: One row for each product in each order.
-- @constraint: (order_id, product_id) UNIQUE
-- @constraint: quantity > 0
-- @constraint: product_id REFERENCES raw.products(id)
-- @audit: freshness(ordered_at, 24h)
with lines as (
    select id as order_id, customer_id, status, ordered_at,
           unnest(from_json(items, '[{"product_id": "BIGINT", "quantity": "INTEGER"}]'), recursive := true)
    from raw.orders
)
select lines.*, products.category, (lines.quantity * products.price)::decimal(12, 2) as amount
from lines
left join raw.products as products on products.id = lines.product_id
