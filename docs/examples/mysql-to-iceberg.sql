-- MySQL to Iceberg, with upserts.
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

CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '/data/warehouse');
CREATE DATABASE IF NOT EXISTS lake.copies;
CREATE TABLE IF NOT EXISTS lake.copies.orders (
  id BIGINT,
  status STRING,
  amount DECIMAL(10, 2),
  created_at TIMESTAMP(6),
  PRIMARY KEY (id) NOT ENFORCED
) WITH ('format-version' = '2', 'write.upsert.enabled' = 'true');

INSERT INTO lake.copies.orders SELECT * FROM orders;
