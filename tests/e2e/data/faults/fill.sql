CREATE TABLE fill AS SELECT repeat('x', 1900) FROM generate_series(1, 1000000);
