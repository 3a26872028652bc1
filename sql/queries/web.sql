-- name: saved_searches
SELECT name, page, query FROM saved_search ORDER BY lower(name)

-- name: save_search
INSERT INTO saved_search VALUES (%(name)s, %(page)s, %(query)s) ON CONFLICT DO NOTHING

-- name: revise_saved_search
UPDATE saved_search SET query = %(query)s WHERE name = %(name)s

-- name: drop_saved_search
DELETE FROM saved_search WHERE name = %(name)s

-- name: add_upload
WITH dropped AS (
    DELETE FROM upload
    WHERE name IN (SELECT name FROM upload ORDER BY added DESC OFFSET %(kept)s) AND name <> %(name)s
      AND NOT EXISTS (SELECT FROM saved_search WHERE strpos(query, upload.name) > 0)
)
INSERT INTO upload (name, jpeg) VALUES (%(name)s, %(jpeg)s) ON CONFLICT (name) DO UPDATE SET added = DEFAULT

-- name: upload
SELECT jpeg FROM upload WHERE name = %(name)s

-- name: months
SELECT to_char(month, 'YYYY-MM'), count(*) FROM (
    SELECT date_trunc('month', taken) AS month FROM photo WHERE NOT orphaned
-- include: passes
) AS dated GROUP BY month ORDER BY month DESC NULLS LAST

-- name: subfolders
SELECT substring(rest FOR position('/' IN rest) - 1) AS name, count(*)
FROM location, substring(path FROM length(%(prefix)s::bytea) + 1) AS rest
WHERE substring(path FOR 1000) BETWEEN %(first)s AND %(last)s AND position(%(prefix)s IN path) = 1
  AND photo_id IS NOT NULL AND position('/' IN rest) > 0
GROUP BY name ORDER BY name LIMIT %(count)s
