name: shop
version: "1.0"
profile: shop
flags:
  send_anonymous_usage_stats: false
models:
  shop:
    +materialized: table
on-run-start:
  - "create schema if not exists raw"
  - "create or replace table raw.orders as select * from (values (1, 1, 'NL'), (2, 1, 'NL'), (3, 2, 'JP')) t(id, customer_id, country)"
  - "create or replace table raw.customers as select * from (values (1, 'a'), (2, null)) t(id, segment)"
