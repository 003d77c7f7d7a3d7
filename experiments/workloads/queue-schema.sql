-- A queue with 10,000 waiting jobs for each unit of scale.
CREATE TABLE jobs (id bigserial PRIMARY KEY, payload text NOT NULL);
INSERT INTO jobs (payload) SELECT md5(n::text) FROM generate_series(1, 10000 * :scale) n;
