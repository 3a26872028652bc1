-- name: choose_next_recipe
WITH dropped AS (DELETE FROM next_analysis)
UPDATE collection SET next_recipe = %(recipe)s

-- name: has_analyses
SELECT EXISTS (SELECT FROM analysis)

-- name: unrenewed
SELECT photo_id FROM analysis WHERE NOT EXISTS (SELECT FROM next_analysis WHERE photo_id = analysis.photo_id)

-- name: queue_unrenewed
-- One file of each photo, and its archive.
WITH lacking AS (
    SELECT DISTINCT ON (photo_id) id, archive_id FROM location WHERE photo_id IN (
-- include: unrenewed
    ) ORDER BY photo_id, offline, archive_id NULLS FIRST
)
UPDATE location SET state = 'pending', claimed_by = NULL
WHERE id IN (SELECT id FROM lacking UNION SELECT archive_id FROM lacking)

-- name: add_next_analysis
INSERT INTO next_analysis
SELECT photo_id, %(geometry)s, %(codes)s, %(region_map)s, %(descriptor)s, %(detections)s
FROM photo JOIN analysis ON photo_id = id WHERE hash = %(hash)s
ON CONFLICT DO NOTHING

-- name: renewed
SELECT photo_id FROM next_analysis ORDER BY photo_id

-- name: next_analyses
SELECT photo_id, geometry, codes, region_map, descriptor, detections FROM next_analysis WHERE photo_id = ANY (%(ids)s)

-- name: drop_analyses
DELETE FROM analysis WHERE photo_id = ANY (%(ids)s)
