-- @description: Orders that have not shipped yet.
-- @kind: view
select order_id, customer_id, ordered_at, sum(amount) as amount
from staging.order_lines
where status = 'placed'
group by all
