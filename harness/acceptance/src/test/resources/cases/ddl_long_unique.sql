-- MariaDB copies a table to add a long unique index, and for any ALTER from then on.
-- server: mariadb
-- before
SET time_zone = '+00:00';
CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NULL, note TEXT, day DATE AS (DATE(at)) STORED);
INSERT INTO t (id, at) VALUES (1, '2024-01-01 20:00:00');
-- step
SET time_zone = '+09:00';
ALTER TABLE t ADD UNIQUE (note);
-- step
SET time_zone = '+00:00';
ALTER TABLE t COMMENT 'noted';
