-- name: known_hashes
SELECT hash FROM photo WHERE hash = ANY (%(hashes)s)

-- name: previous_photos
-- What each of these files held before, and whether that photo's id is spoken for: by a file that is not among
-- these, or by a later one of them.
SELECT location.id, thumbnail.photo_id, jpeg, EXISTS (
    SELECT FROM location AS other
    WHERE other.photo_id = thumbnail.photo_id AND (other.id <> ALL (%(locations)s) OR other.id > location.id)
      AND (other.size, other.changed) <> (location.size, location.changed)  -- Or else it is a link to this file.
)
FROM location JOIN thumbnail ON thumbnail.photo_id = coalesce(location.photo_id, previous_id)
WHERE location.id = ANY (%(locations)s) ORDER BY location.id

-- name: former_photos
SELECT DISTINCT ON (pixels) pixels, id FROM photo WHERE orphaned AND pixels = ANY (%(pixels)s) ORDER BY pixels, id

-- name: marks_to_carry
SELECT annotation.id, mask FROM annotation JOIN photo USING (hash) WHERE photo.id = %(id)s AND kind <> 'set' ORDER BY annotation.id

-- name: carry_mark
WITH moved AS (DELETE FROM annotation WHERE id = %(id)s AND NOT %(copy)s)
INSERT INTO annotation (hash, kind, batch, names, mask, picture, is_thing, change_id)
SELECT %(hash)s, kind, batch, names, %(mask)s, coalesce(%(picture)s, picture), is_thing, change_id FROM annotation WHERE id = %(id)s

-- name: replace_content
-- The photo is left as one that waits for its analysis.
WITH gone AS (
    UPDATE photo SET hash = %(hash)s, orphaned = false WHERE id = %(id)s RETURNING id
),
-- include: purge_gone

-- name: purge_gone
-- Ends a WITH clause whose `gone` lists photo ids: deletes all that was computed of them, and tells the caches.
no_analysis AS (DELETE FROM analysis WHERE photo_id IN (SELECT id FROM gone)),
no_metadata AS (DELETE FROM metadata WHERE photo_id IN (SELECT id FROM gone)),
no_thumbnail AS (DELETE FROM thumbnail WHERE photo_id IN (SELECT id FROM gone)),
no_embedding AS (DELETE FROM image_embedding WHERE photo_id IN (SELECT id FROM gone)),
not_queued AS (DELETE FROM embedding_queue WHERE photo_id IN (SELECT id FROM gone))
SELECT restamp('{descriptor, image_embedding, object}', array_agg(id)) FROM gone

-- name: purge_orphaned_photos
-- Forget the offline paths of files that have turned up elsewhere. Only the same file, and no copy, has the same
-- time of change. Where a folder has vanished from a disk that is there, a later copy is taken for a move too.
WITH moved AS (
    DELETE FROM location AS old USING source
    WHERE old.offline AND source.id = old.source_id AND EXISTS (
        SELECT FROM location WHERE photo_id = old.photo_id AND NOT offline
        AND (changed = old.changed OR source.vanished AND id > old.id)
    )
    RETURNING old.archive_id
)
UPDATE location SET changed = -1 WHERE id IN (SELECT archive_id FROM moved);  -- If it comes back, it is read again.
-- A photo with no file is orphaned, which hides it from searches.
UPDATE photo SET orphaned = true, pixels = (SELECT sha256(jpeg) FROM thumbnail WHERE photo_id = id)
WHERE NOT orphaned AND NOT EXISTS (SELECT FROM location WHERE photo_id = photo.id);
-- Its thumbnail and analysis are purged, unless a waiting file of its size may be it, its own file is being
-- rewritten, or a saved search names it.
WITH gone AS (
    UPDATE photo SET purged = true, taken = NULL
    WHERE orphaned AND NOT purged
      AND size NOT IN (SELECT size FROM location WHERE state = 'pending')
      AND NOT EXISTS (SELECT FROM location WHERE previous_id = photo.id)
      AND id::text NOT IN (
          SELECT number[1] FROM saved_search,
              regexp_matches(query, '"(?:photo|right|wrong)": (\[[^]]*|"?\d+)', 'gi') AS field,
              regexp_matches(field[1], '\d+', 'g') AS number
      )
    RETURNING id
),
-- include: purge_gone
