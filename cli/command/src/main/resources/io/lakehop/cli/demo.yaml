# The demo's pipeline. Its servers run for as long as `lakehop demo` does.
name: shop
state-dir: ./state
mysql:
  host: 127.0.0.1
  port: %d
  user: cdc
  password: ${file:cdc-password}
  tables: ["shop.*"]
kafka:
  bootstrap-servers: %s
lake:
  commit-interval: 2s
  iceberg:
    catalog: {type: hadoop, warehouse: ./warehouse}
%stables:
  shop.orders:
    iceberg:
      partition-by: [day(created_at)]
%sderived:
  shop.daily_revenue:
    key: [order_date]
    sql: |
      SELECT CAST(created_at AS DATE) AS order_date, COUNT(*) AS orders, SUM(amount) AS revenue
      FROM shop.orders GROUP BY CAST(created_at AS DATE)
