-- MariaDB's own types, and the hidden column behind a long unique index.
-- server: mariadb
-- before
CREATE TABLE t (u UUID PRIMARY KEY, a INET4, b INET6, j JSON, long_text TEXT, UNIQUE (long_text));
INSERT INTO t VALUES
  ('123e4567-e89b-12d3-a456-426655440000', '10.0.0.0', '::ffff:1.2.3.4', '{"a":  1}', 'x'),
  ('f47ac10b-58cc-4372-a567-0e02b2c3d479', '0.0.0.0', '1:0:2:3:4:5:6:7', '[]', 'y'),
  ('018f6b2e-7a3c-7def-8123-456789abcdef', '255.1.2.3', '::', NULL, 'z'),
  ('00000000-0000-0000-0000-000000000000', NULL, '1:0:0:2:0:0:0:0', NULL, NULL),
  ('ffffffff-ffff-ffff-ffff-ffffffffffff', NULL, '::1.2.3.4', NULL, NULL);
-- step
UPDATE t SET j = '2';
