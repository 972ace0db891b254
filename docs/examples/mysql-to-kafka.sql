-- MySQL to Kafka, as upsert JSON.
SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '10 s';

CREATE TABLE orders (
  id BIGINT,
  status STRING,
  amount DECIMAL(10, 2),
  created_at TIMESTAMP(6),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector' = 'mysql-cdc',
  'hostname' = '127.0.0.1',
  'port' = '3306',
  'username' = 'cdc',
  'password' = 'PASSWORD',
  'database-name' = 'shop',
  'table-name' = 'orders',
  'server-time-zone' = 'UTC'  -- that of the MySQL server
);

CREATE TABLE orders_topic (
  id BIGINT,
  status STRING,
  amount DECIMAL(10, 2),
  created_at TIMESTAMP(6),
  PRIMARY KEY (id) NOT ENFORCED
) WITH (
  'connector' = 'upsert-kafka',
  'topic' = 'orders',
  'properties.bootstrap.servers' = '127.0.0.1:9092',
  'key.format' = 'json',
  'value.format' = 'json'
);

INSERT INTO orders_topic SELECT * FROM orders;
