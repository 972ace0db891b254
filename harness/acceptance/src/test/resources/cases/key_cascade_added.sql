-- A foreign key does nothing before it is added, nor in a session without checks.
-- reads: once
-- before
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, parent INT, KEY (parent));
INSERT INTO parent VALUES (1), (2), (3), (4);
INSERT INTO child VALUES (5, 1), (6, 2), (7, 3), (8, 4);
-- step
DELETE FROM parent WHERE id = 1;
SET foreign_key_checks = 0;
ALTER TABLE child ADD FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE SET NULL;
DELETE FROM parent WHERE id = 2;
SET foreign_key_checks = 1;
REPLACE INTO parent VALUES (3);
ALTER TABLE child ADD note VARCHAR(9) NOT NULL DEFAULT 'new';
DELETE FROM parent WHERE id = 4;
