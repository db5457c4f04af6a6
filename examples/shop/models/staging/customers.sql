-- @description: Customers, with every earlier name and address kept.
-- @kind: scd2
-- @unique_key: customer_id
-- @constraint: country MATCHES '^[A-Z]{2}$'
-- @warning: postcode NOT NULL
select id as customer_id, name, upper(country) as country, postcode, signed_up
from raw.customers
