# The addresses and secrets come from compose.yaml.
name: shop
mysql:
  host: ${MYSQL_HOST}
  port: ${MYSQL_PORT}
  user: capture
  password: ${MYSQL_PASSWORD}
  tables: ["shop.*"]
kafka:
  bootstrap-servers: ${KAFKA_SERVERS}
flink:
  parallelism.default: 2
  execution.checkpointing.dir: ${CHECKPOINTS}
lake:
  commit-interval: 5s
  s3:
    endpoint: ${S3_ENDPOINT}
    region: us-east-1
    path-style-access: true
    access-key-id: ${AWS_ACCESS_KEY_ID}
    secret-access-key: ${AWS_SECRET_ACCESS_KEY}
  iceberg:
    catalog:
      type: hive
      uri: ${METASTORE_URI}
      warehouse: s3a://lake/iceberg
  hive:
    metastore: ${METASTORE_URI}
    warehouse: s3a://lake/hive
    # Both targets share the metastore, so their databases need different names.
    database: "{db}_hive"
    commit-interval: 15s
tables:
  shop.orders:
    iceberg:
      partition-by: [month(created_at)]
    hive:
      partition-by: {month: month(created_at)}
