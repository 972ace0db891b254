-- MySQL's binary JSON: values that JSON has no type for, and updates logged as differences.

CREATE TABLE opaque (id INT PRIMARY KEY, j JSON);
INSERT INTO opaque VALUES (1, JSON_ARRAY(x'00FF', b'101', CAST(REPEAT('ab', 40) AS BINARY)));

CREATE TABLE partial (id INT PRIMARY KEY, a JSON, n INT, b JSON);
SET @document = '{"k": "long enough", "list": [1, "two", {"x": 3}, 4], "two words": 5, "pad": "makes a difference shorter than the whole"}';
INSERT INTO partial VALUES
  (1, @document, 0, NULL), (2, @document, 0, '[]'), (3, @document, 0, @document), (4, NULL, 0, @document),
  (5, @document, 0, NULL);

SET binlog_row_value_options = PARTIAL_JSON;
UPDATE partial SET a = JSON_SET(a, '$.k', 'short') WHERE id = 1;
UPDATE partial SET a = JSON_REMOVE(a, '$.list[1]', '$."two words"'), b = '{"whole": 1}' WHERE id = 2;
UPDATE partial SET a = JSON_REPLACE(a, '$.list[2].x', NULL), b = JSON_SET(b, '$.list[last]', TRUE) WHERE id = 3;
UPDATE partial SET n = 1, b = JSON_SET(b, '$.new', JSON_OBJECT('y', 1.5), '$.list[9]', 'end') WHERE id = 4;
UPDATE partial SET a = JSON_REMOVE(a, '$.list[last-1]') WHERE id = 5;
