CREATE
  (orders:Table {qualifiedName: 'shop.public.orders', platform: 'postgres', team: 'Checkout'}),
  (payments:Table {qualifiedName: 'shop.public.payments', platform: 'postgres', team: 'Checkout'}),
  (rawOrders:Table {qualifiedName: 'raw.shop.orders', platform: 'snowflake', team: 'Data Platform'}),
  (rawPayments:Table {qualifiedName: 'raw.shop.payments', platform: 'snowflake', team: 'Data Platform'}),
  (revenue:Table {qualifiedName: 'analytics.marts.revenue', platform: 'snowflake', team: 'Finance',
    comment: 'Paid orders by day.'}),
  (weekly:Table {qualifiedName: 'analytics.reports.weekly_revenue', type: 'view', platform: 'snowflake',
    team: 'Finance'}),
  (orders)<-[:READS]-(:Job {name: 'load_orders', dag: 'ingest', team: 'Data Platform', lastRun: 'SUCCESS'})
    -[:WRITES]->(rawOrders),
  (payments)<-[:READS]-(:Job {name: 'load_payments', dag: 'ingest', team: 'Data Platform', lastRun: 'FAILED'})
    -[:WRITES]->(rawPayments),
  (rawOrders)<-[:READS]-(build:Job {name: 'build_revenue', dag: 'marts', team: 'Finance', lastRun: 'SKIPPED'})
    -[:WRITES]->(revenue),
  (rawPayments)<-[:READS]-(build),
  (revenue)<-[:READS]-(:Job {name: 'roll_up', dag: 'marts', team: 'Finance', lastRun: 'SUCCESS'})-[:WRITES]->(weekly)
