-- Each column type that both servers have, with its edge values and NULL.
-- The expected values are what the server's SELECT gives at the end.

CREATE TABLE integers (
  id INT PRIMARY KEY, t TINYINT, tu TINYINT UNSIGNED, s SMALLINT, su SMALLINT UNSIGNED,
  m MEDIUMINT, mu MEDIUMINT UNSIGNED, i INT, iu INT UNSIGNED, b BIGINT, bu BIGINT UNSIGNED,
  filled INT(6) ZEROFILL, flag BOOLEAN);
INSERT INTO integers VALUES
  (1, -128, 0, -32768, 0, -8388608, 0, -2147483648, 0, -9223372036854775808, 0, 0, FALSE),
  (2, 127, 255, 32767, 65535, 8388607, 16777215, 2147483647, 4294967295,
   9223372036854775807, 18446744073709551615, 42, TRUE),
  (3, -1, 128, -1, 32768, -1, 8388608, -1, 2147483648, -1, 9223372036854775808, 1234567, 2),
  (4, NULL, 1, NULL, 2, NULL, 3, NULL, 4, NULL, 5, NULL, NULL);

CREATE TABLE bits (id INT PRIMARY KEY, b1 BIT(1), b8 BIT(8), b9 BIT(9), b32 BIT(32), b64 BIT(64));
INSERT INTO bits VALUES
  (1, 0, 0, 0, 0, 0), (2, 1, 255, 511, 4294967295, 18446744073709551615), (3, 1, 1, 256, 258, 258);

CREATE TABLE decimals (
  id INT PRIMARY KEY, whole DECIMAL(9,0), money DECIMAL(10,2), part DECIMAL(5,5),
  wide DECIMAL(38,10), widest DECIMAL(65,30), filled DECIMAL(6,2) ZEROFILL);
INSERT INTO decimals VALUES
  (1, 0, 0, 0, 0, 0, 0),
  (2, 999999999, 99999999.99, 0.99999, 9999999999999999999999999999.9999999999,
   99999999999999999999999999999999999.999999999999999999999999999999, 9999.99),
  (3, -999999999, -99999999.99, -0.99999, -9999999999999999999999999999.9999999999,
   -99999999999999999999999999999999999.999999999999999999999999999999, 0.5),
  (4, -1, -0.01, 0.00001, 1000000000000000000.0000000001, -0.000000000000000000000000000001, 10);

CREATE TABLE floats (id INT PRIMARY KEY, f FLOAT, d DOUBLE, f2 FLOAT(7,2), d3 DOUBLE(10,3));
INSERT INTO floats VALUES
  (1, 0, 0, 0, 0),
  (2, 3.4028234e38, 1.7976931348623157e308, 99999.99, 9999999.999),
  (3, -1.17549435e-38, -2.2250738585072014e-308, -0.01, -0.001),
  (4, 0.1, 0.1, 0.1, 0.1),
  (5, 16777216, 4.9e-324, 1234.56, 1234.567),
  (6, 1.2345678, 1e23, NULL, NULL);

-- Zero and impossible dates become NULL.
CREATE TABLE dates (
  id INT PRIMARY KEY, y YEAR, d DATE, dt DATETIME, dt1 DATETIME(1), dt4 DATETIME(4), dt6 DATETIME(6));
INSERT INTO dates VALUES
  (1, 1901, '0001-01-01', '1000-01-01 00:00:00', '1582-10-10 00:00:00.1',
   '1969-12-31 23:59:59.0001', '0001-01-01 00:00:00.000001'),
  (2, 2155, '9999-12-31', '9999-12-31 23:59:59', '9999-12-31 23:59:59.9',
   '9999-12-31 23:59:59.9999', '9999-12-31 23:59:59.999999'),
  (3, 0, '0000-00-00', '0000-00-00 00:00:00', '2024-00-10 01:02:03', '2024-05-00 01:02:03',
   '2024-04-31 01:02:03'),
  (4, 2000, '2023-02-29', '2024-02-29 12:00:00', '1900-02-29 00:00:00', '2000-02-29 00:00:00', NULL);

-- A TIMESTAMP is stored in UTC, whatever the zone of the session that wrote it.
CREATE TABLE timestamps (id INT PRIMARY KEY, t TIMESTAMP NULL, t3 TIMESTAMP(3) NULL, t6 TIMESTAMP(6) NULL);
INSERT INTO timestamps VALUES
  (1, '1970-01-01 00:00:01', '1970-01-01 00:00:01.001', '1970-01-01 00:00:01.000001'),
  (2, '2038-01-19 03:14:07', '2038-01-19 03:14:07.999', '2038-01-19 03:14:07.999999'),
  (3, '0000-00-00 00:00:00', '0000-00-00 00:00:00', NULL);
SET time_zone = '+05:30';
INSERT INTO timestamps VALUES (4, '2024-03-01 05:00:00', '2024-03-01 05:30:00.5', NULL);
SET time_zone = '+00:00';

CREATE TABLE times (id INT PRIMARY KEY, t TIME, t1 TIME(1), t3 TIME(3), t6 TIME(6));
INSERT INTO times VALUES
  (1, '00:00:00', '00:00:00', '00:00:00', '00:00:00'),
  (2, '838:59:59', '838:59:58.9', '100:00:00.999', '23:59:59.999999'),
  (3, '-838:59:59', '-838:59:58.9', '-12:34:56.789', '-99:59:59.999999'),
  (4, '-00:00:01', '-00:00:00.1', '-00:00:00.001', '-00:00:00.000001');

-- A length takes two bytes from 256 bytes on, which 64 characters of utf8mb4 reach.
CREATE TABLE texts (
  id INT PRIMARY KEY, c CHAR(5), c64 CHAR(64), v63 VARCHAR(63), v64 VARCHAR(64),
  tiny TINYTEXT, t TEXT, medium MEDIUMTEXT, huge LONGTEXT);
INSERT INTO texts VALUES
  (1, '', '', '', '', '', '', '', ''),
  (2, ' a  ', REPEAT('🛒', 64), ' a  ', 'ünï 名 🛒', 'quote " backslash \\ slash /',
   'tab\t line\n return\r zero\0 end\Z', REPEAT('m', 300), 'null');

CREATE TABLE charsets (
  id INT PRIMARY KEY, latin1 VARCHAR(9) CHARACTER SET latin1, utf8mb3 VARCHAR(9) CHARACTER SET utf8mb3,
  gbk VARCHAR(9) CHARACTER SET gbk, utf16 VARCHAR(9) CHARACTER SET utf16,
  utf16le VARCHAR(9) CHARACTER SET utf16le);
INSERT INTO charsets VALUES (1, 'é€"', 'é名', 'a中"', 'é🛒', 'é🛒'), (2, x'81', '', '', '', '');

-- The binlog leaves out the zero bytes that pad a BINARY.
CREATE TABLE binaries (
  id INT PRIMARY KEY, b BINARY(4), v VARBINARY(4), v300 VARBINARY(300),
  tiny TINYBLOB, usual BLOB, medium MEDIUMBLOB, huge LONGBLOB);
INSERT INTO binaries VALUES
  (1, '', '', '', '', '', '', ''),
  (2, x'00FF', x'FF00', x'2000', x'80', x'C328', x'000102', x'FFFFFFFF'),
  (3, x'61202020', x'20', NULL, NULL, NULL, NULL, NULL);

-- The catalog prints an emoji in a label as a question mark. A value that is no label is stored as 0.
CREATE TABLE labels (
  id INT PRIMARY KEY, e ENUM('a', 'it''s', 'x,y', 'back\\slash', '名', '🛒'),
  s SET('a', 'b', 'c', 'd', 'e', 'f', 'g', 'h', 'ninth'));
INSERT INTO labels VALUES
  (1, 'a', ''), (2, 'it''s', 'a'), (3, 'x,y', 'ninth,a'), (4, 'back\\slash', 511), (5, '名', 'h'),
  (6, '🛒', NULL), (7, 'no label', 'b,c');

CREATE TABLE shapes (
  id INT PRIMARY KEY, g GEOMETRY, p POINT, l LINESTRING, a POLYGON, mp MULTIPOINT,
  ml MULTILINESTRING, ma MULTIPOLYGON, c GEOMETRYCOLLECTION);
INSERT INTO shapes VALUES (
  1, ST_GeomFromText('POINT(1 2)', 4326), POINT(-1.5, 0), ST_GeomFromText('LINESTRING(0 0,1 1)'),
  ST_GeomFromText('POLYGON((0 0,1 0,1 1,0 0))'), ST_GeomFromText('MULTIPOINT(1 1)'),
  ST_GeomFromText('MULTILINESTRING((0 0,1 1))'), ST_GeomFromText('MULTIPOLYGON(((0 0,1 0,1 1,0 0)))'),
  ST_GeomFromText('GEOMETRYCOLLECTION(POINT(1 1))'));

-- MySQL stores JSON in a binary form, and MariaDB as text.
CREATE TABLE documents (id INT PRIMARY KEY, j JSON);
INSERT INTO documents VALUES
  (1, 'null'), (2, NULL), (3, '{}'), (4, '[]'), (5, 'true'), (6, '"a\\"\\n\\u0001é🛒"'),
  (7, '{"bb": [1, {"c": null}], "a": false, "": ""}'),
  (8, '[-32768, 32767, 65535, -2147483648, 4294967295, -9223372036854775808, 18446744073709551615]'),
  (9, '[0.0, -0.0, 1.5, 1e14, 1e15, 1e16, 1e-15, 1e-16, 1.7976931348623157e308, 4.9e-324]'),
  (10, JSON_ARRAY(REPEAT('s', 200), 1.50, -0.001, CAST(1 AS UNSIGNED), DATE '2024-02-29',
                  TIME '-01:02:03.5', TIMESTAMP '2024-02-29 01:02:03.000004'));

-- A key of several columns, in another order than the table's.
CREATE TABLE keyed (day DATE, note TEXT, name VARCHAR(9), raw VARBINARY(4), PRIMARY KEY (name, raw, day));
INSERT INTO keyed VALUES ('2024-01-01', 'one', 'a"', x'00'), ('2024-01-02', 'two', 'b', x'01'),
  ('2024-01-03', 'three', 'c', x'02');
UPDATE keyed SET note = NULL WHERE name = 'a"';
UPDATE keyed SET day = '2025-01-02' WHERE name = 'b';
DELETE FROM keyed WHERE name = 'c';

-- Rows that are all NULL, and updates whose two images have NULL in different places.
INSERT INTO integers (id) VALUES (0);
INSERT INTO bits (id) VALUES (0);
INSERT INTO decimals (id) VALUES (0);
INSERT INTO texts (id) VALUES (0);
UPDATE integers SET t = 1, tu = NULL, flag = 1, bu = NULL WHERE id = 4;
