-- name: add_annotation
-- It replaces an earlier annotation of the very same part, unless their names differ and either is a counter-example.
WITH dropped AS (
    DELETE FROM annotation
    WHERE hash = %(hash)s AND mask = %(mask)s AND (kind = 'set') = (%(kind)s = 'set')
      AND (names = %(names)s OR 'counter' NOT IN (kind, %(kind)s))
    RETURNING *
), kept AS (
-- include: keep_dropped
)
INSERT INTO annotation (hash, kind, batch, names, mask, picture, is_thing, change_id)
VALUES (%(hash)s, %(kind)s, %(batch)s, %(names)s, %(mask)s, %(picture)s, %(is_thing)s, (SELECT max(id) FROM change))

-- name: next_batch
SELECT coalesce(max(batch), 0) + 1 FROM annotation

-- name: set_batches
SELECT batch, count(*) FROM annotation WHERE kind = 'set' GROUP BY batch ORDER BY batch

-- name: set_annotations
SELECT picture, mask, names, is_thing FROM annotation WHERE kind = 'set' AND batch = %(batch)s ORDER BY id

-- name: drop_set_annotations
WITH dropped AS (DELETE FROM annotation WHERE kind = 'set' RETURNING *)
-- include: keep_dropped

-- name: region_annotations
SELECT annotation.id, photo_id, kind, names[2], mask, is_thing
FROM annotation LEFT JOIN photo USING (hash) LEFT JOIN analysis ON photo_id = photo.id
WHERE kind <> 'set' ORDER BY annotation.id

-- name: annotation_picture
SELECT picture FROM annotation WHERE id = %(id)s

-- name: marks_of_photos
SELECT photo.id, region_map, kind, names[2], mask, is_thing
FROM annotation JOIN photo USING (hash) JOIN analysis ON photo_id = photo.id
WHERE kind <> 'set' AND photo.id = ANY (%(ids)s) ORDER BY photo.id, annotation.id

-- name: marks_of_content
SELECT kind, names[2], mask, is_thing FROM annotation WHERE kind <> 'set' AND hash = %(hash)s ORDER BY id

-- name: rename_annotations
UPDATE annotation SET names = array_replace(names, %(old)s, %(new)s) WHERE %(old)s = ANY (names)

-- name: drop_region_annotations
WITH dropped AS (DELETE FROM annotation WHERE kind <> 'set' AND names[2] = %(name)s RETURNING *)
-- include: keep_dropped

-- name: photo_hash
SELECT hash FROM photo WHERE id = %(id)s

-- name: sample_ids
-- Hashes are as good as random, and their index makes this quick at any size.
SELECT id FROM photo WHERE EXISTS (SELECT FROM labelling WHERE photo_id = id)
ORDER BY hash LIMIT %(count)s

-- name: labelled_ids
SELECT photo_id FROM labelling WHERE patterns && %(patterns)s::int[] LIMIT %(count)s

-- name: sharpened_names
SELECT DISTINCT names[2] FROM annotation WHERE kind IN ('example', 'counter') ORDER BY 1
