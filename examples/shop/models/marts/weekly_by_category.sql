-- @description: Weekly revenue, with a column for each category.
pivot (select date_trunc('week', day)::date as week, category, revenue from marts.revenue)
on category
using sum(revenue)
order by week
