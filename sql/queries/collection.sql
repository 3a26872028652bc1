-- name: collection_version
SELECT version, next_recipe FROM collection

-- name: hold_collection
-- Until this transaction ends, the recipe and the library stay as they are.
SELECT version, next_recipe FROM collection FOR SHARE

-- name: lock_collection
-- Until this transaction ends, no photo is stored or labelled.
SELECT FROM collection FOR UPDATE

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

-- name: lacks_vocabulary
SELECT lacks_vocabulary FROM collection

-- name: gain_vocabulary
UPDATE collection SET lacks_vocabulary = false WHERE lacks_vocabulary RETURNING true

-- name: status
SELECT count(photo_id),
       count(*) FILTER (WHERE state = 'skipped') + (SELECT count(*) FROM download WHERE name IS NULL),
       greatest(count(*) FILTER (WHERE state = 'pending'), (SELECT count(next_recipe) FROM collection)),
       count(*) FILTER (WHERE state = 'other'),
       count(photo_id) FILTER (WHERE offline),
       (SELECT count(*) FROM labelling WHERE version < (SELECT version FROM collection)),
       (SELECT paused FROM daemon),
       coalesce((SELECT CASE WHEN ready THEN 'on' ELSE 'preparing' END FROM words), 'off'),
       (SELECT count(*) FROM embedding_queue),
       (SELECT problem FROM words),
       count(*) FILTER (WHERE state = 'other' AND encode(path, 'escape')
                        ~* '\.(mp4|m4v|mov|qt|avi|mkv|webm|wmv|mpe?g|m2?ts|3g[p2]|flv|ogv|vob|insv|lrv)$'),
       (SELECT count(*) FROM detection WHERE records IS NULL)
       + (SELECT count(*) FROM detection WHERE NOT is_fused AND records <> '' AND EXISTS (SELECT FROM words)),
       (SELECT version FROM collection),
       (SELECT count(DISTINCT photo_id) FROM metadata_queue)
FROM location

-- name: skipped
SELECT path, reason FROM location WHERE state = 'skipped'
UNION ALL SELECT convert_to(url, 'UTF8'), reason FROM download WHERE name IS NULL
ORDER BY path

-- name: has_labels
SELECT EXISTS (SELECT FROM label)

-- name: store_labels
WITH given AS (
    SELECT * FROM json_to_recordset(%(labels)s::json) AS given (pattern integer, kinds text[])
), dropped AS (
    DELETE FROM label WHERE pattern NOT IN (SELECT pattern FROM given)
)
INSERT INTO label SELECT * FROM given EXCEPT SELECT * FROM label ORDER BY 1
ON CONFLICT (pattern) DO UPDATE SET kinds = excluded.kinds
