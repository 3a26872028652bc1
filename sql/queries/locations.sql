-- name: add_source
INSERT INTO source (path) VALUES (%(path)s) ON CONFLICT DO NOTHING

-- name: sources
SELECT id, path FROM source ORDER BY path

-- name: source_files
SELECT path, size, modified FROM location WHERE source_id = %(source)s

-- name: queue_files
INSERT INTO location (source_id, path, size, modified)
SELECT %(source)s, * FROM unnest(%(paths)s::bytea[], %(sizes)s::bigint[], %(modified)s::bigint[])
ON CONFLICT (sha256(path)) DO UPDATE
SET source_id = excluded.source_id, size = excluded.size, modified = excluded.modified,
    state = 'pending', reason = NULL, claimed_by = NULL

-- name: drop_files
DELETE FROM location WHERE sha256(path) IN (SELECT sha256(path) FROM unnest(%(paths)s::bytea[]) AS path)

-- name: hold_claims
SELECT pg_advisory_lock(%(worker)s)

-- name: claim_files
-- A claim lasts as long as its holder's connection, so a killed ingest leaves none behind.
UPDATE location SET claimed_by = %(worker)s
WHERE id IN (
    SELECT id FROM location
    WHERE state = 'pending' AND source_id = ANY (%(sources)s)
      AND (claimed_by IS NULL OR claimed_by <> %(worker)s AND pg_try_advisory_xact_lock_shared(claimed_by))
    ORDER BY modified DESC LIMIT %(count)s
    FOR UPDATE SKIP LOCKED
)
RETURNING id, path, size, modified

-- name: pending_files
SELECT count(*) FROM location WHERE state = 'pending' AND source_id = ANY (%(sources)s)

-- name: settle_files
-- A file that changed while it was analysed has lost its claim, and stays in the queue.
UPDATE location
SET state = CASE WHEN done.state = 'photo' AND analysis.photo_id IS NULL THEN 'pending' ELSE done.state END,
    photo_id = analysis.photo_id, reason = done.reason, claimed_by = NULL
FROM unnest(%(ids)s::bigint[], %(states)s::text[], %(hashes)s::bytea[], %(reasons)s::text[])
    AS done (id, state, hash, reason)
LEFT JOIN photo USING (hash)
LEFT JOIN analysis ON analysis.photo_id = photo.id
WHERE location.id = done.id AND claimed_by = %(worker)s

-- name: drop_homeless_photos
-- A waiting file of the same size may be this photo, moved. Then its analysis is kept for that, out of sight.
UPDATE photo SET homeless = NOT homeless
WHERE id IN (
    SELECT id FROM photo WHERE NOT homeless AND NOT EXISTS (SELECT FROM location WHERE photo_id = photo.id)
    UNION ALL
    SELECT id FROM photo WHERE homeless AND EXISTS (SELECT FROM location WHERE photo_id = photo.id)
);
DELETE FROM photo WHERE homeless AND size NOT IN (SELECT size FROM location WHERE state = 'pending')
