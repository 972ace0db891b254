-- The foreign key is gone, or its column has moved, by the time that the change is read.
-- reads: once for freed
-- before
CREATE TABLE parent (id INT PRIMARY KEY, code INT UNIQUE);
CREATE TABLE freed (id INT PRIMARY KEY, parent INT, CONSTRAINT owner FOREIGN KEY (parent) REFERENCES parent (id) ON DELETE CASCADE);
CREATE TABLE coded (id INT PRIMARY KEY, code INT, FOREIGN KEY (code) REFERENCES parent (code) ON UPDATE CASCADE);
INSERT INTO parent VALUES (1, 10), (2, 20);
INSERT INTO freed VALUES (5, 1), (6, 2);
INSERT INTO coded VALUES (7, 20);
-- step
DELETE FROM parent WHERE id = 1;
UPDATE parent SET code = 21;
ALTER TABLE freed DROP FOREIGN KEY owner;
ALTER TABLE parent MODIFY code INT FIRST;
