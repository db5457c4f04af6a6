-- @description: Revenue by day and category, without cancelled orders.
-- @tags: finance
-- @constraint: (day, category) UNIQUE
-- @audit: row_count > 0
-- @sorted_by: day
select ordered_at::date as day, category, count(distinct order_id) as orders, sum(amount) as revenue
from staging.order_lines
where status <> 'cancelled'
group by all
