-- name: source_files
SELECT path, size, modified, changed, offline FROM location WHERE source_id = %(source)s AND archive_id IS NULL

-- name: files_under
-- The index holds the start of each path, and '0' is the byte after '/'.
SELECT path, size, modified, changed, offline
FROM unnest(%(tops)s::bytea[]) AS top
JOIN location ON substring(path FOR 1000) BETWEEN substring(top FOR 1000) AND substring(top || '0' FOR 1000)
WHERE source_id = %(source)s AND archive_id IS NULL AND substring(path || '/' FOR length(top) + 1) = top || '/'

-- name: queue_files
INSERT INTO location (source_id, path, size, modified, changed)
SELECT %(source)s, * FROM unnest(%(paths)s::bytea[], %(sizes)s::bigint[], %(modified)s::bigint[], %(changed)s::bigint[])
ON CONFLICT (sha256(path)) DO UPDATE
SET source_id = excluded.source_id, size = excluded.size, modified = excluded.modified, changed = excluded.changed,
    state = 'pending', reason = NULL, claimed_by = NULL, archive_id = NULL
WHERE (location.size, location.modified, location.changed) <> (excluded.size, excluded.modified, excluded.changed)

-- name: record_passed_over
-- What a scan could not follow or go into is listed with the skipped files, under a size that no file has.
INSERT INTO location (source_id, path, size, modified, changed, state, reason)
SELECT %(source)s, path, -1, -1, -1, 'skipped', reason
FROM unnest(%(paths)s::bytea[], %(reasons)s::text[]) AS passed (path, reason)
WHERE EXISTS (SELECT FROM source WHERE id = %(source)s)
ON CONFLICT (sha256(path)) DO UPDATE SET reason = excluded.reason WHERE location.reason <> excluded.reason

-- name: files_with_twins
-- In other sources than these, the files whose photo has a later file here. They may have been moved.
SELECT source_id, array_agg(DISTINCT coalesce((SELECT path FROM location WHERE id = old.archive_id), path))
FROM location AS old
WHERE source_id <> ALL (%(sources)s) AND NOT offline
  AND EXISTS (SELECT FROM location WHERE photo_id = old.photo_id AND id > old.id AND source_id = ANY (%(sources)s))
GROUP BY source_id

-- name: analyse_files
-- Until the planner knows that the queue is long, it would sort all of it for each claim.
ANALYZE location

-- name: named_files
SELECT id FROM location WHERE sha256(path) IN (SELECT sha256(one) FROM unnest(%(paths)s::bytea[]) AS one)

-- name: drop_files
DELETE FROM location WHERE id IN (
-- include: named_files
)

-- name: mark_offline
WITH named AS (
-- include: named_files
)
UPDATE location SET offline = %(offline)s
WHERE id IN (SELECT id FROM named UNION SELECT location.id FROM location JOIN named ON named.id = archive_id)

-- name: hold_claims
-- Claims and archives' members are written here. Losing the last few in a crash only repeats some work.
SELECT pg_advisory_lock(%(worker)s), set_config('synchronous_commit', 'off', false)

-- name: claim_files
-- A claim lasts as long as its holder's connection, so a killed ingest leaves none behind.
UPDATE location SET claimed_by = %(worker)s
WHERE id = ANY (ARRAY(
    SELECT id FROM location
    WHERE state = 'pending' AND archive_id IS NULL AND source_id = ANY (%(sources)s)
      AND NOT (SELECT paused FROM daemon)
      AND (claimed_by IS NULL OR claimed_by <> %(worker)s AND pg_try_advisory_xact_lock_shared(claimed_by))
    ORDER BY modified DESC LIMIT %(count)s
    FOR UPDATE SKIP LOCKED
))
RETURNING modified, id, path, source_id

-- name: claim_member
-- No row comes back once the archive has changed or gone.
INSERT INTO location (source_id, archive_id, path, size, modified, changed, claimed_by)
SELECT source_id, id, path || '/' || %(name)s, %(size)s, modified, changed, claimed_by
FROM location WHERE id = %(archive)s AND claimed_by = %(worker)s FOR KEY SHARE
ON CONFLICT (sha256(path)) DO UPDATE
SET size = excluded.size, modified = excluded.modified, changed = excluded.changed, state = 'pending',
    reason = NULL, claimed_by = excluded.claimed_by
RETURNING id

-- name: claim_waiting_members
UPDATE location SET claimed_by = %(worker)s WHERE archive_id = %(archive)s AND state = 'pending' RETURNING id

-- name: drop_old_members
DELETE FROM location AS member USING location AS archive
WHERE archive.id = %(archive)s AND archive.claimed_by = %(worker)s AND member.archive_id = archive.id
  AND (member.changed <> archive.changed OR member.state = 'pending')

-- name: last_known_photo
SELECT hash, photo.size, jpeg
FROM location JOIN photo ON photo.id = location.photo_id JOIN thumbnail ON thumbnail.photo_id = photo.id
WHERE location.id = %(id)s

-- name: pending_files
SELECT count(*) FROM location WHERE state = 'pending' AND source_id = ANY (%(sources)s)

-- name: has_pending_files
SELECT EXISTS (SELECT FROM location WHERE state = 'pending' AND archive_id IS NULL AND source_id = ANY (%(sources)s))

-- name: settle_files
-- A file that changed while it was analysed has lost its claim, and stays in the queue. One that
-- couldn't be read just now gets a stamp that no file has, so that the next scan to see it queues it.
WITH settled AS (
    UPDATE location
    SET state = CASE WHEN done.state = 'photo' AND analysis.photo_id IS NULL THEN 'pending' ELSE done.state END,
        previous_id = CASE WHEN done.state <> 'photo' THEN coalesce(location.photo_id, previous_id) END,
        photo_id = analysis.photo_id, reason = done.reason, claimed_by = NULL, offline = done.unread,
        changed = CASE WHEN done.unread THEN -1 ELSE changed END
    FROM unnest(%(ids)s::bigint[], %(states)s::text[], %(hashes)s::bytea[], %(reasons)s::text[], %(unread)s::bool[])
        AS done (id, state, hash, reason, unread)
    LEFT JOIN photo USING (hash)
    LEFT JOIN analysis ON analysis.photo_id = photo.id
    WHERE location.id = done.id AND claimed_by = %(worker)s
    RETURNING location.photo_id
), housed AS (
    UPDATE photo SET orphaned = false WHERE orphaned AND id IN (SELECT photo_id FROM settled)
)
SELECT count(*) FROM settled

-- name: queue_unanalysed
WITH lacking AS (
    SELECT id, archive_id FROM location
    WHERE photo_id IS NOT NULL AND NOT EXISTS (SELECT FROM analysis WHERE photo_id = location.photo_id)
)
UPDATE location SET state = 'pending', claimed_by = NULL
WHERE id IN (SELECT id FROM lacking UNION SELECT archive_id FROM lacking)

-- name: retry_skipped
UPDATE location SET state = 'pending', reason = NULL
WHERE id IN (SELECT coalesce(archive_id, id) FROM location WHERE state = 'skipped' AND size >= 0)
