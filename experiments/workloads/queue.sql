-- Takes :batch jobs from the head of the queue, and adds as many to its tail.
BEGIN;
DELETE FROM jobs WHERE id IN (SELECT id FROM jobs ORDER BY id LIMIT :batch FOR UPDATE SKIP LOCKED);
INSERT INTO jobs (payload) SELECT md5(n::text) FROM generate_series(1, :batch) n;
COMMIT;
