-- Kafka to a Hive parquet table with a partition for each day.
SET 'execution.runtime-mode' = 'streaming';
SET 'execution.checkpointing.interval' = '10 s';

CREATE TABLE clicks (
  uid BIGINT,
  url STRING,
  ts TIMESTAMP(3),
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH (
  'connector' = 'kafka',
  'topic' = 'web_clicks',
  'properties.bootstrap.servers' = '127.0.0.1:9092',
  'scan.startup.mode' = 'earliest-offset',
  'scan.watermark.idle-timeout' = '10 s',
  'format' = 'json'
);

-- The folder has a hive-site.xml that sets hive.metastore.uris.
CREATE CATALOG warehouse WITH ('type' = 'hive', 'hive-conf-dir' = '/etc/hive/conf');
USE CATALOG warehouse;

SET 'table.sql-dialect' = 'hive';
CREATE DATABASE IF NOT EXISTS web;
CREATE TABLE IF NOT EXISTS web.clicks (uid BIGINT, url STRING, ts TIMESTAMP)
PARTITIONED BY (dt STRING)
STORED AS PARQUET
TBLPROPERTIES (
  'partition.time-extractor.timestamp-pattern' = '$dt 00:00:00',
  'sink.partition-commit.trigger' = 'partition-time',
  'sink.partition-commit.delay' = '1 d',
  'sink.partition-commit.policy.kind' = 'metastore,success-file'
);

SET 'table.sql-dialect' = 'default';
INSERT INTO web.clicks
SELECT uid, url, ts, DATE_FORMAT(ts, 'yyyy-MM-dd') FROM default_catalog.default_database.clicks;
