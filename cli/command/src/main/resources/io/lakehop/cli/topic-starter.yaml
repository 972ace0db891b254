# Kafka -> Iceberg. Confirm the stream below, then run `lakehop check`, which shows its first rows.

name: lake                        # prefixes the topic in which Lakehop keeps its state
state-dir: ./state                # logs and caches; safe to delete

kafka:
  bootstrap-servers: %s
  # properties: {}                # any Kafka client property

lake:
  commit-interval: 10s            # how often changes become visible
  iceberg:
    catalog:                      # Iceberg's own catalog properties: hadoop, hive, rest or jdbc
      type: hadoop
      warehouse: ./warehouse
  # hive:                         # beside iceberg, or in its place
  #   metastore: thrift://127.0.0.1:9083
  #   warehouse: ./hive

streams:
