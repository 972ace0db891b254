-- A setting can have the server copy a table for what needs no copy.
-- server: mariadb
-- before
SET time_zone = '+00:00';
CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NULL, day DATE AS (DATE(at)) STORED);
INSERT INTO t (id, at) VALUES (1, '2024-01-01 20:00:00');
-- step
SET time_zone = '+09:00';
SET STATEMENT alter_algorithm = COPY FOR ALTER TABLE t ADD INDEX (at);
