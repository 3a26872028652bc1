-- name: collection_version
SELECT version FROM collection

-- name: hold_collection
-- Until this transaction ends, the recipe and the library stay as they are.
SELECT version FROM collection FOR SHARE

-- name: collection
SELECT version, recipe, library FROM collection

-- name: create_collection
WITH made AS (INSERT INTO daemon DEFAULT VALUES ON CONFLICT DO NOTHING)
INSERT INTO collection (recipe, library) VALUES (%(recipe)s, %(library)s) ON CONFLICT DO NOTHING

-- name: lock_library
-- One teacher at a time. Search and ingestion go on meanwhile.
SELECT pg_advisory_xact_lock(hashtext('cbir'), 2)

-- name: update_collection
UPDATE collection SET version = nextval('collection_version'), recipe = %(recipe)s, library = %(library)s

-- name: status
SELECT count(*) FILTER (WHERE state = 'photo'),
       count(*) FILTER (WHERE state = 'skipped') + (SELECT count(*) FROM download WHERE name IS NULL),
       count(*) FILTER (WHERE state = 'pending'),
       count(*) FILTER (WHERE state = 'other'),
       count(*) FILTER (WHERE state = 'photo' AND offline),
       (SELECT count(*) FROM labelling WHERE version < (SELECT version FROM collection)),
       (SELECT paused FROM daemon),
       coalesce((SELECT CASE WHEN ready THEN 'on' ELSE 'preparing' END FROM words), 'off'),
       (SELECT count(*) FROM meaning_queue),
       (SELECT problem FROM words)
FROM location

-- name: skipped
SELECT path, reason FROM location WHERE state = 'skipped'
UNION ALL SELECT convert_to(url, 'UTF8'), reason FROM download WHERE name IS NULL
ORDER BY path
