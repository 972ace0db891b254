-- A DELETE from a system-versioned table is logged as an update, and cascades.
-- server: mariadb
-- blocked parent in steps 0 1: It is system-versioned
-- before
CREATE TABLE parent (id INT PRIMARY KEY) WITH SYSTEM VERSIONING;
CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
INSERT INTO parent VALUES (1), (2);
INSERT INTO child VALUES (10, 1), (20, 2);
-- step
DELETE FROM parent WHERE id = 1;
-- step
SET foreign_key_checks = 0;
DROP TABLE parent;
