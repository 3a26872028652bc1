-- name: lock_photos
-- One writer of photos at a time, for a few milliseconds each. That rules out deadlocks between ingests.
SELECT pg_advisory_xact_lock(hashtext('cbir'), 3)

-- name: analysed_photos
SELECT id, hash, EXISTS (SELECT FROM next_analysis WHERE photo_id = id) FROM photo JOIN analysis ON photo_id = id WHERE hash = ANY (%(hashes)s)

-- name: add_photos
-- Returns those that still need their analysis stored, and whether each has its thumbnail.
WITH added AS (
    INSERT INTO photo (hash, size, width, height)
    SELECT * FROM unnest(%(hashes)s::bytea[], %(sizes)s::bigint[], %(widths)s::int[], %(heights)s::int[])
    ON CONFLICT (hash) DO UPDATE
    SET size = excluded.size, width = excluded.width, height = excluded.height, purged = false
    WHERE NOT EXISTS (SELECT FROM thumbnail WHERE photo_id = photo.id)  -- Or else the analysis may be of that.
    RETURNING hash, id
)
SELECT hash, id, false FROM added WHERE NOT EXISTS (SELECT FROM analysis WHERE photo_id = id)
UNION ALL
SELECT hash, id, true FROM photo JOIN thumbnail ON photo_id = id
WHERE hash = ANY (%(hashes)s) AND NOT EXISTS (SELECT FROM analysis WHERE photo_id = id)

-- name: copy_thumbnails
COPY thumbnail (photo_id, jpeg) FROM STDIN (FORMAT BINARY)

-- name: copy_analyses
COPY analysis (photo_id, geometry, region_map) FROM STDIN (FORMAT BINARY)

-- name: copy_region_embeddings
COPY region_embedding (photo_id, codes) FROM STDIN (FORMAT BINARY)

-- name: copy_descriptors
COPY descriptor (photo_id, vector) FROM STDIN (FORMAT BINARY)

-- name: copy_detections
COPY detection (photo_id, records) FROM STDIN (FORMAT BINARY)

-- name: detections
SELECT photo_id, records FROM detection WHERE
-- include: among

-- name: copy_labellings
COPY labelling (photo_id, version, patterns, labels) FROM STDIN (FORMAT BINARY)

-- name: stale_photos
SELECT photo_id FROM labelling WHERE version < %(version)s

-- name: photos_with_evidence
-- Those of which more is known than their analysis says: users' marks, or an image embedding.
SELECT photo.id FROM photo JOIN annotation USING (hash) WHERE photo.id = ANY (%(ids)s) AND kind <> 'set'
UNION SELECT photo_id FROM image_embedding WHERE photo_id = ANY (%(ids)s)

-- name: still_stale
SELECT photo_id FROM labelling WHERE photo_id = ANY (%(ids)s) AND version < (SELECT version FROM collection)

-- name: unmarked_stale_photos
SELECT photo_id FROM labelling WHERE version < %(version)s
EXCEPT SELECT photo.id FROM photo WHERE hash IN (
    SELECT hash FROM annotation WHERE kind <> 'set' UNION SELECT hash FROM former_annotation WHERE kind <> 'set'
)

-- name: carry_labellings
UPDATE labelling SET version = %(new)s WHERE version = %(old)s AND
-- include: among

-- name: geometries
SELECT photo_id, geometry FROM analysis WHERE
-- include: among

-- name: region_embeddings
SELECT photo_id, codes FROM region_embedding WHERE
-- include: among

-- name: labels
SELECT photo_id, labels FROM labelling WHERE
-- include: among

-- name: lock_labellings
-- Not by the rows: relabelling replaces those, so a process that had waited for one would miss the new one.
-- Locking in order keeps two processes that relabel at once from a deadlock.
SELECT pg_advisory_xact_lock(hashtext('cbir labelling'), slot)
FROM (SELECT DISTINCT (id %% 2147483647)::int AS slot FROM unnest(%(ids)s::bigint[]) AS id ORDER BY slot) AS slots

-- name: hold_labellings
SELECT photo_id FROM labelling WHERE photo_id = ANY (%(ids)s) ORDER BY photo_id FOR UPDATE

-- name: drop_labellings
DELETE FROM labelling
WHERE photo_id IN (SELECT photo_id FROM labelling WHERE photo_id = ANY (%(ids)s) ORDER BY photo_id FOR UPDATE)
RETURNING photo_id

-- name: photo_analysis
SELECT width, height, jpeg, vector, region_map, geometry, codes, labels, records
FROM photo
JOIN thumbnail ON thumbnail.photo_id = id
JOIN analysis ON analysis.photo_id = id
JOIN region_embedding ON region_embedding.photo_id = id
JOIN descriptor ON descriptor.photo_id = id
JOIN labelling ON labelling.photo_id = id
LEFT JOIN detection ON detection.photo_id = id
WHERE id = %(id)s

-- name: photos
-- In the order of the fields of Photo. A date that an upgrade brought along is EXIF's.
SELECT photo.id, array_agg(path ORDER BY offline, path), width, height, taken, photo.size, bool_and(offline),
       array_remove(array_agg(url ORDER BY url), NULL), coalesce(taken_from, CASE WHEN taken IS NOT NULL THEN 'EXIF' END),
       title, metadata.caption, coalesce(keywords, '{}'), coalesce(people, '{}'), rating, camera, latitude, longitude
FROM photo JOIN location ON location.photo_id = photo.id
LEFT JOIN metadata ON metadata.photo_id = photo.id
LEFT JOIN download ON split_part(name, '/', 2) = split_part(encode(path, 'escape'), '/', -1)
WHERE photo.id = ANY (%(ids)s)
GROUP BY photo.id, metadata.photo_id

-- name: region_map
SELECT region_map FROM analysis WHERE photo_id = %(id)s

-- name: region_maps
SELECT photo_id, region_map FROM analysis WHERE
-- include: among

-- name: thumbnail
SELECT jpeg FROM thumbnail WHERE photo_id = %(id)s

-- name: photo_files
SELECT location.path, archive.path, hash, photo.size
FROM location JOIN photo ON photo.id = location.photo_id LEFT JOIN location AS archive ON archive.id = location.archive_id
WHERE photo.id = %(id)s ORDER BY location.offline, archive.path NULLS FIRST
