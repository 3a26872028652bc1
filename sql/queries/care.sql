-- name: tables
-- In the order they were made, which foreign keys follow.
SELECT relname::text FROM pg_class
WHERE relnamespace = 'cbir'::regnamespace AND relkind = 'r' AND relname <> 'migration' ORDER BY oid

-- name: dump_table
COPY {table} TO STDOUT (FORMAT BINARY)

-- name: load_table
COPY {table} FROM STDIN (FORMAT BINARY)

-- name: holds_anything
SELECT EXISTS (SELECT FROM photo) OR EXISTS (SELECT FROM lesson) OR EXISTS (SELECT FROM saved_search)
    OR (SELECT library <> %(starter)s FROM collection)

-- name: last_version
SELECT last_value FROM collection_version

-- name: drop_schema
DROP SCHEMA cbir CASCADE

-- name: continue_sequences
SELECT setval(pg_get_serial_sequence('source', 'id'), (SELECT max(id) FROM source)),
       setval(pg_get_serial_sequence('photo', 'id'), (SELECT max(id) FROM photo)),
       setval(pg_get_serial_sequence('location', 'id'), (SELECT max(id) FROM location)),
       setval(pg_get_serial_sequence('lesson', 'id'), (SELECT max(id) FROM lesson));
ANALYZE photo, location, analysis, appearance, signature, part, labelling, meaning

-- name: continue_versions
-- Running processes must see a version that is new to them.
UPDATE collection SET version = setval('collection_version', greatest(version, %(version)s) + 1)

-- name: move_downloads
WITH moved AS (
    UPDATE source SET path = %(new)s WHERE path = %(old)s AND path <> %(new)s RETURNING id
)
UPDATE location SET path = %(new)s || substring(path FROM length(%(old)s) + 1)
WHERE source_id IN (SELECT id FROM moved)

-- name: versions
SELECT current_setting('server_version'), extversion FROM pg_extension WHERE extname = 'vector'

-- name: broken_photos
SELECT photo_id FROM analysis
WHERE NOT EXISTS (SELECT FROM thumbnail WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM appearance WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM signature WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM labelling WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM part WHERE photo_id = analysis.photo_id)

-- name: count_broken_photos
SELECT count(*) FROM (
-- include: broken_photos
) AS broken

-- name: drop_broken_analyses
WITH gone AS (DELETE FROM analysis WHERE photo_id IN (
-- include: broken_photos
) RETURNING photo_id AS id)
-- include: restamp_gone

-- name: count_lost_files
SELECT count(*) FROM location
WHERE state = 'photo' AND NOT EXISTS (SELECT FROM analysis WHERE photo_id = location.photo_id)

-- name: count_bad_indexes
SELECT count(*) FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
WHERE relnamespace = 'cbir'::regnamespace AND NOT indisvalid

-- name: rebuild_indexes
REINDEX SCHEMA cbir
