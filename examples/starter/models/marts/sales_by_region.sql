-- @constraint: region PRIMARY KEY
-- @audit: row_count > 0
select region, sum(amount) as amount
from raw.sales
group by region
