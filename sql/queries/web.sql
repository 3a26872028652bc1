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
