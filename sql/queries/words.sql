-- name: words
SELECT ready, problem FROM words

-- name: has_words
SELECT EXISTS (SELECT FROM words)

-- name: turn_words_on
WITH queued AS (
    INSERT INTO meaning_queue
    SELECT id FROM photo WHERE NOT purged AND NOT EXISTS (SELECT FROM meaning WHERE photo_id = id)
    ON CONFLICT DO NOTHING
)
INSERT INTO words (ready) VALUES (%(ready)s)
ON CONFLICT (single) DO UPDATE SET ready = words.ready OR excluded.ready, problem = NULL

-- name: turn_words_off
-- The meanings stay, so that turning words on again costs only the new photos.
DELETE FROM words;
DELETE FROM meaning_queue

-- name: report_words
UPDATE words SET ready = ready OR %(problem)s::text IS NULL, problem = %(problem)s

-- name: queue_meanings
INSERT INTO meaning_queue
SELECT id FROM unnest(%(ids)s::bigint[]) AS id
WHERE EXISTS (SELECT FROM words) AND NOT EXISTS (SELECT FROM meaning WHERE photo_id = id)
ON CONFLICT DO NOTHING

-- name: waiting_meanings
SELECT count(*) FROM meaning_queue

-- name: has_waiting_meanings
SELECT EXISTS (SELECT FROM meaning_queue)

-- name: lacks_meanings
SELECT EXISTS (SELECT FROM meaning_queue WHERE photo_id <= %(as_of)s)

-- name: hold_meaning_queue
-- One process at a time works through it, for as long as its connection lasts.
SELECT pg_try_advisory_lock(hashtext('cbir'), 4)

-- name: next_meanings
SELECT photo_id, jpeg FROM meaning_queue LEFT JOIN thumbnail USING (photo_id)
WHERE photo_id < %(before)s ORDER BY photo_id DESC LIMIT %(count)s

-- name: store_meanings
-- A photo that has gone meanwhile is no longer in the queue. A null vector only takes a photo off it.
WITH done AS (DELETE FROM meaning_queue WHERE photo_id = ANY (%(ids)s) RETURNING photo_id)
INSERT INTO meaning
SELECT photo_id, vector FROM unnest(%(ids)s::bigint[], %(vectors)s::halfvec[]) AS new (photo_id, vector)
JOIN done USING (photo_id) WHERE vector IS NOT NULL
ON CONFLICT DO NOTHING

-- name: meanings
SELECT photo_id, halfvec_send(vector) FROM meaning WHERE
-- include: among

-- name: coverage
-- Rounded down, so that 1 means every photo.
SELECT CASE WHEN waiting = 0 THEN 1 ELSE floor(1000 - 1000.0 * waiting / (SELECT count(*) FROM photo WHERE NOT purged)) / 1000 END::float8
FROM (SELECT count(*) AS waiting FROM meaning_queue) AS queue

-- name: must_leave_words
SELECT (SELECT paused FROM daemon) OR NOT EXISTS (SELECT FROM words) OR version <> %(version)s FROM collection
