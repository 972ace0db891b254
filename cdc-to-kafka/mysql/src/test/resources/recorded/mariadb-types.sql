-- The column types and kinds of column that only MariaDB has.

CREATE TABLE addresses (id INT PRIMARY KEY, u UUID, v4 INET4, v6 INET6);
INSERT INTO addresses VALUES
  (1, '00000000-0000-0000-0000-000000000000', '0.0.0.0', '::'),
  (2, 'ffffffff-ffff-ffff-ffff-ffffffffffff', '255.255.255.255', 'ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff'),
  (3, '123e4567-e89b-12d3-a456-426655440000', '10.0.0.0', '2001:db8::'),
  (4, 'f47ac10b-58cc-4372-a567-0e02b2c3d479', '192.0.2.1', '::ffff:192.0.2.1'),
  (5, NULL, NULL, '::192.0.2.1'),
  (6, NULL, NULL, '1:0:0:2:0:0:3:4'),
  (7, NULL, NULL, '1:2:3:0:5:6:7:8'),
  (8, NULL, NULL, '::1'),
  (9, NULL, NULL, NULL);

CREATE TABLE short_years (id INT PRIMARY KEY, y YEAR(2));
INSERT INTO short_years VALUES (1, 1970), (2, 2069), (3, 2000), (4, 2005);

-- A unique index on a TEXT adds a column to the binlog that no query shows.
CREATE TABLE hidden (id INT PRIMARY KEY, t TEXT UNIQUE, twice INT AS (id * 2) VIRTUAL);
INSERT INTO hidden (id, t) VALUES (1, 'a'), (2, 'b');
UPDATE hidden SET t = 'c' WHERE id = 2;
