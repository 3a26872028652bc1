-- The backlog of photos that were stored before there was a detector.

-- name: count_detection_backlog
SELECT count(*) FROM detection WHERE records IS NULL

-- name: has_detection_backlog
SELECT EXISTS (SELECT FROM detection WHERE records IS NULL)

-- name: hold_detection_backlog
SELECT pg_try_advisory_lock(hashtext('cbir'), 5)

-- name: next_of_detection_backlog
SELECT photo_id, jpeg FROM detection LEFT JOIN thumbnail USING (photo_id)
WHERE records IS NULL AND photo_id < %(before)s ORDER BY photo_id DESC LIMIT %(count)s

-- name: store_detections
-- A photo that was analysed again meanwhile has its own.
UPDATE detection SET records = new.records FROM unnest(%(ids)s::bigint[], %(records)s::bytea[]) AS new (photo_id, records)
WHERE detection.photo_id = new.photo_id AND detection.records IS NULL

-- name: count_second_look_backlog
-- The photos that OWL-ViT has yet to see, while words are on.
SELECT count(*) FROM detection WHERE NOT is_fused AND records <> '' AND EXISTS (SELECT FROM words)

-- name: has_second_look_backlog
SELECT EXISTS (SELECT FROM words) AND EXISTS (SELECT FROM detection WHERE NOT is_fused AND records <> '')

-- name: hold_second_look_backlog
SELECT pg_try_advisory_lock(hashtext('cbir'), 6)

-- name: next_of_second_look_backlog
SELECT photo_id, jpeg FROM detection LEFT JOIN thumbnail USING (photo_id)
WHERE NOT is_fused AND records <> '' AND photo_id < %(before)s ORDER BY photo_id DESC LIMIT %(count)s

-- name: store_fused_detections
UPDATE detection SET records = new.records, is_fused = true
FROM unnest(%(ids)s::bigint[], %(records)s::bytea[]) AS new (photo_id, records)
WHERE detection.photo_id = new.photo_id AND NOT is_fused AND detection.records <> ''
