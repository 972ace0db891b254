-- The binlog has the parent's old name, and the foreign key its new one.
-- reads: once for child
-- before
CREATE TABLE parent (id INT PRIMARY KEY);
CREATE TABLE child (id INT PRIMARY KEY, parent INT, FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
INSERT INTO parent VALUES (1), (2);
INSERT INTO child VALUES (5, 1), (6, 2);
-- step
DELETE FROM parent WHERE id = 1;
RENAME TABLE parent TO renamed;
