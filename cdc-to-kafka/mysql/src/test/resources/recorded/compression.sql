-- MySQL compresses whole transactions with zstd, and MariaDB single events with zlib.
-- Compression also keeps this recording small, so the values above 64 KB are here.

/*!80020 SET binlog_transaction_compression = ON */;
/*M! SET GLOBAL log_bin_compress = ON, GLOBAL log_bin_compress_min_len = 10 */;

CREATE TABLE t (id INT PRIMARY KEY, v MEDIUMTEXT);
--> statement CREATE TABLE t (id INT PRIMARY KEY, v MEDIUMTEXT)
--> end

BEGIN;
INSERT INTO t VALUES (1, REPEAT('a', 70000)), (2, REPEAT('b', 200));
--> INSERT t {"id":1,"v":"<70000 a>"}
--> INSERT t {"id":2,"v":"<200 b>"}
UPDATE t SET v = REPEAT('c', 300) WHERE id = 2;
--> UPDATE t {"id":2,"v":"<200 b>"} to {"id":2,"v":"<300 c>"}
DELETE FROM t WHERE id = 2;
--> DELETE t {"id":2,"v":"<300 c>"}
COMMIT;
--> end

-- Above 64 KB, binary JSON has wider offsets, and holds 32-bit numbers in their place.
CREATE TABLE large (id INT PRIMARY KEY, j JSON);
--> statement CREATE TABLE large (id INT PRIMARY KEY, j JSON)
--> end
INSERT INTO large VALUES (1, JSON_OBJECT('a', JSON_ARRAY(REPEAT('j', 70000), -70000, 7), 'b', 70000));
--> INSERT large {"id":1,"j":"{\"a\": [\"<70000 j>\", -70000, 7], \"b\": 70000}"}
--> end

/*M! SET GLOBAL log_bin_compress = DEFAULT, GLOBAL log_bin_compress_min_len = DEFAULT */;
