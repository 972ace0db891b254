# One pipeline: MySQL -> Kafka -> Iceberg or Hive. Edit it, then run `lakehop check`.
# Any value can use ${ENV_VARIABLE} or ${file:PATH}. Relative paths are relative to this file.

name: shop                        # prefixes the topics and the job names
state-dir: ./state                # logs, caches and checkpoints; safe to delete

mysql:
  host: 127.0.0.1
  port: 3306
  user: cdc                       # needs SELECT, REPLICATION SLAVE and REPLICATION CLIENT;
                                  # on a MariaDB replica also SLAVE MONITOR
  password: ${MYSQL_PASSWORD}
  tables: ["shop.*"]              # database.table, with * and ?
  # exclude: ["shop.tmp_*"]
  # ssl: {ca: ca.pem}             # verifies the certificate and the host's name
  # hash-key: ${HASH_KEY}         # for columns that are masked with hash
  # snapshot:
  #   connections: 2              # chunks read at once
  #   rows-per-second: 50000

kafka:
  bootstrap-servers: 127.0.0.1:9092
  # properties: {}                # any Kafka client property
  # topics:
  #   partitions: 4
  #   replication-factor: 3

# flink:                          # any Flink option
#   parallelism.default: 2

lake:
  commit-interval: 10s            # how often changes become visible
  iceberg:
    catalog:                      # Iceberg's own catalog properties: hadoop, hive, rest or jdbc
      type: hadoop
      warehouse: ./warehouse
    database: "{db}"              # {db} stands for the MySQL database
  # hive:                         # beside iceberg, or in its place
  #   metastore: thrift://127.0.0.1:9083
  #   warehouse: ./hive
  #   commit-interval: 5m
  # upkeep:                       # compaction and expiry are on by default
  #   keep-history: 1h            # above your longest query
  #   erase-deleted-within: 30d
  # s3:                           # for a warehouse such as s3a://bucket/path
  #   endpoint: http://127.0.0.1:9000
  #   access-key-id: ${S3_KEY}
  #   secret-access-key: ${S3_SECRET}
  # hadoop-conf-dir: /etc/hadoop/conf

# tables:                         # settings for single tables, by name or glob
#   shop.orders:
#     columns: {exclude: [card_number], mask: {email: hash}}
#     iceberg:
#       partition-by: [day(created_at)]
#     hive:
#       partition-by: {dt: day(created_at)}
#   shop.audit_log:
#     mode: changelog             # one row for each change; needs no key
#   shop.imports:
#     key: [event_id]             # for a mirror with no primary key

# streams:                        # topics that others write; see `lakehop init --topic`
#   crm.customers: {topic: dbz.crm.customers, format: debezium-json, mode: mirror}
#   web.clicks:
#     topic: clicks
#     format: tsv                 # or json, csv, avro, canal-json and more
#     columns: {uid: bigint, courseid: int, deviceid: int, ts: timestamp-millis}

# derived:                        # the results of queries, kept current as Iceberg tables
#   shop.class_scores:
#     key: [class]
#     sql: SELECT class, AVG(score) AS avg_score FROM shop.scores GROUP BY class
