select c.id, c.segment, count(*) as orders
from {{ ref('stg_customers') }} c join {{ ref('orders') }} o on o.customer_id = c.id
group by all
