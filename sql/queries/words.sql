-- name: words
SELECT ready, problem FROM words

-- name: has_words
SELECT EXISTS (SELECT FROM words)

-- name: turn_words_on
WITH queued AS (
    INSERT INTO embedding_queue
    SELECT id FROM photo WHERE NOT purged AND NOT EXISTS (SELECT FROM image_embedding WHERE photo_id = id)
    ON CONFLICT DO NOTHING
)
INSERT INTO words (ready) VALUES (%(ready)s)
ON CONFLICT (single) DO UPDATE SET ready = words.ready OR excluded.ready, problem = NULL

-- name: turn_words_off
-- The embeddings stay, so that turning words on again costs only the new photos.
DELETE FROM words;
DELETE FROM embedding_queue

-- name: report_words
UPDATE words SET ready = ready OR %(problem)s::text IS NULL, problem = %(problem)s

-- name: queue_image_embeddings
INSERT INTO embedding_queue
SELECT id FROM unnest(%(ids)s::bigint[]) AS id
WHERE EXISTS (SELECT FROM words) AND NOT EXISTS (SELECT FROM image_embedding WHERE photo_id = id)
ON CONFLICT DO NOTHING

-- name: count_embedding_backlog
SELECT count(*) FROM embedding_queue

-- name: has_embedding_backlog
SELECT EXISTS (SELECT FROM embedding_queue)

-- name: lacks_embeddings
SELECT EXISTS (SELECT FROM embedding_queue WHERE photo_id <= %(as_of)s)

-- name: hold_embedding_backlog
-- One process at a time works through it, for as long as its connection lasts.
SELECT pg_try_advisory_lock(hashtext('cbir'), 4)

-- name: next_of_embedding_backlog
SELECT photo_id, jpeg FROM embedding_queue LEFT JOIN thumbnail USING (photo_id)
WHERE photo_id < %(before)s ORDER BY photo_id DESC LIMIT %(count)s

-- name: store_embeddings
-- A photo that has gone meanwhile is no longer in the queue. A null vector only takes a photo off it.
WITH done AS (DELETE FROM embedding_queue WHERE photo_id = ANY (%(ids)s) RETURNING photo_id)
INSERT INTO image_embedding
SELECT photo_id, vector FROM unnest(%(ids)s::bigint[], %(vectors)s::halfvec[]) AS new (photo_id, vector)
JOIN done USING (photo_id) WHERE vector IS NOT NULL
ON CONFLICT DO NOTHING

-- name: coverage
-- Rounded down, so that 1 means every photo.
SELECT CASE WHEN waiting = 0 THEN 1 ELSE floor(1000 - 1000.0 * waiting / (SELECT count(*) FROM photo WHERE NOT purged)) / 1000 END::float8
FROM (SELECT count(*) AS waiting FROM embedding_queue) AS queue

-- name: must_leave_words
SELECT (SELECT paused FROM daemon) OR NOT EXISTS (SELECT FROM words) OR version <> %(version)s FROM collection
