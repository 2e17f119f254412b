select o.*, c.region from {{ ref('stg_orders') }} o join {{ ref('countries') }} c on o.country = c.code
