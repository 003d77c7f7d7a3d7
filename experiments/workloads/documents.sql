-- 10,000 documents for each unit of scale, each with 20 of 50,000 tags.
CREATE TABLE documents AS
SELECT id, array_agg((hashint4(id * 20 + n) & 2147483647) % 50000) AS tags
FROM generate_series(1, 10000 * :scale) id, generate_series(1, 20) n
GROUP BY id;
