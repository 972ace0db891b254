-- Transactions, statements and changes of file. The lines that begin with an arrow say what a
-- listener must hear, where "end" is the end of a transaction. Editing them needs no new recording.

CREATE TABLE t (id INT PRIMARY KEY, v INT);
--> statement CREATE TABLE t (id INT PRIMARY KEY, v INT)
--> end
CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM;
--> statement CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM
--> end

BEGIN;
INSERT INTO t VALUES (1, 10), (2, NULL);
--> INSERT t {"id":1,"v":10}
--> INSERT t {"id":2,"v":null}
UPDATE t SET v = id;
--> UPDATE t {"id":1,"v":10} to {"id":1,"v":1}
--> UPDATE t {"id":2,"v":null} to {"id":2,"v":2}
UPDATE t SET id = 3 WHERE id = 2;
--> UPDATE t {"id":2,"v":2} to {"id":3,"v":2}
DELETE FROM t WHERE id = 3;
--> DELETE t {"id":3,"v":2}
COMMIT;
--> end

-- The server logs nothing that it can roll back.
BEGIN;
INSERT INTO t VALUES (4, 0);
ROLLBACK;
BEGIN;
INSERT INTO t VALUES (5, 0);
--> INSERT t {"id":5,"v":0}
SAVEPOINT s;
INSERT INTO t VALUES (6, 0);
ROLLBACK TO s;
COMMIT;
--> end

-- Rows of an engine without transactions end with a COMMIT statement, and not with an XID event.
INSERT INTO plain VALUES (1);
--> INSERT plain {"id":1}
--> end

-- The rows of an XA transaction are logged when it is prepared, and count when it commits.
XA START 'kept';
INSERT INTO t VALUES (9, 0);
XA END 'kept';
XA PREPARE 'kept';
--> end
XA COMMIT 'kept';
--> INSERT t {"id":9,"v":0}
--> end

XA START 'undone';
INSERT INTO t VALUES (10, 0);
XA END 'undone';
XA PREPARE 'undone';
--> end
XA ROLLBACK 'undone';
--> end

XA START 'at once';
INSERT INTO t VALUES (11, 0);
XA END 'at once';
XA COMMIT 'at once' ONE PHASE;
--> INSERT t {"id":11,"v":0}
--> end

FLUSH BINARY LOGS;
--> next file

CREATE TABLE u (id INT PRIMARY KEY, v INT) SELECT id, v FROM t WHERE id = 1;
--> statement CREATE TABLE `u` (...
--> INSERT u {"id":1,"v":1}
--> end

UPDATE t, u SET t.v = 2, u.v = 3 WHERE t.id = 1 AND u.id = 1;
--> opened t u
--> UPDATE t {"id":1,"v":1} to {"id":1,"v":2}
--> UPDATE u {"id":1,"v":1} to {"id":1,"v":3}
--> end

SET binlog_row_image = MINIMAL;
UPDATE t SET v = 4 WHERE id = 1;
--> incomplete t
--> end
SET binlog_row_image = FULL;

-- The values of the variable and of RAND's seed are logged in events of their own.
SET binlog_format = STATEMENT, @v = 5;
UPDATE t SET v = @v + FLOOR(RAND()) WHERE id = 1;
--> statement UPDATE t SET v = @v + FLOOR(RAND()) WHERE id = 1
--> end
SET binlog_format = ROW;

-- This setting starts a new file, whose events have no checksums.
SET GLOBAL binlog_checksum = NONE;
--> next file
INSERT INTO u VALUES (2, 0);
--> INSERT u {"id":2,"v":0}
--> end
SET GLOBAL binlog_checksum = CRC32;
--> next file

-- A recording has each table's last definition, which this row does not fit.
CREATE TABLE altered (id INT PRIMARY KEY, v INT);
--> statement CREATE TABLE altered (id INT PRIMARY KEY, v INT)
--> end
INSERT INTO altered VALUES (1, 0);
--> stale altered: column v is not stored as a datetime
--> end
SET sql_mode = 'ANSI_QUOTES';
ALTER TABLE "altered" MODIFY v DATETIME COMMENT '名';
--> statement ALTER TABLE "altered" MODIFY v DATETIME COMMENT '名'
--> end
