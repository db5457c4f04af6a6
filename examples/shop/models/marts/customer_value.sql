-- @description: What each customer has spent.
-- @tags: finance
-- @constraint: customer_id PRIMARY KEY
select customers.customer_id, customers.name, customers.country,
       count(distinct lines.order_id) as orders,
       coalesce(sum(lines.amount), 0) as spent,
       spent >= getvariable('big_spender_from')::decimal as is_big_spender
from staging.customers as customers
left join staging.order_lines as lines on lines.customer_id = customers.customer_id and lines.status <> 'cancelled'
where customers.is_current
group by customers.customer_id, customers.name, customers.country
