-- name: add_source
INSERT INTO source (path, excludes) VALUES (%(path)s, coalesce(%(excludes)s::bytea[], '{}'))
ON CONFLICT (sha256(path)) DO UPDATE SET excludes = coalesce(%(excludes)s::bytea[], source.excludes)
RETURNING id

-- name: adopt_files
-- A file belongs to the innermost source that holds it.
UPDATE location SET source_id = %(source)s
FROM source
WHERE source.id = source_id AND length(source.path) < length(%(path)s)
  AND substring(location.path || '/' FOR length(%(path)s) + 1) = %(path)s || '/'::bytea

-- name: hand_files_over
WITH inherited AS (
    UPDATE source SET mounts = ARRAY(SELECT DISTINCT unnest(mounts) FROM source WHERE id IN (%(source)s, %(heir)s))
    WHERE id = %(heir)s
)
UPDATE location SET source_id = %(heir)s WHERE source_id = %(source)s

-- name: some_files
SELECT path FROM location WHERE source_id = %(source)s AND photo_id IS NOT NULL ORDER BY id DESC LIMIT 20

-- name: move_files
-- From the source at one path to the source at another, but for those that it has.
UPDATE location
SET source_id = %(heir)s, offline = false, path = %(new)s || substring(path FROM length(%(old)s) + 1)
WHERE source_id = %(source)s AND NOT EXISTS (
    SELECT FROM location AS held WHERE sha256(held.path) = sha256(%(new)s || substring(location.path FROM length(%(old)s) + 1))
)

-- name: drop_source
DELETE FROM source WHERE path = %(path)s

-- name: sources
SELECT id, path, excludes FROM source ORDER BY path

-- name: source_counts
SELECT source_id,
       count(photo_id),
       count(*) FILTER (WHERE state = 'pending'),
       count(*) FILTER (WHERE state = 'skipped'),
       count(photo_id) FILTER (WHERE offline)
FROM location GROUP BY source_id

-- name: source_mounts
SELECT mounts FROM source WHERE id = %(source)s

-- name: hold_source
SELECT id FROM source WHERE id = %(source)s FOR KEY SHARE

-- name: record_mounts
UPDATE source SET mounts = %(mounts)s, vanished = %(vanished)s
WHERE id = %(source)s AND (mounts, vanished) <> (%(mounts)s, %(vanished)s)

-- name: pause
UPDATE daemon SET paused = %(paused)s WHERE paused <> %(paused)s

-- name: is_paused
SELECT paused FROM daemon

-- name: downloaded
SELECT url, name FROM download WHERE name IS NOT NULL

-- name: record_download
INSERT INTO download (url, name, reason) VALUES (%(url)s, %(name)s, %(reason)s)
ON CONFLICT (md5(url)) DO UPDATE SET name = excluded.name, reason = excluded.reason
