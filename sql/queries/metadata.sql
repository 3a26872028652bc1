-- name: lock_metadata
-- One reader at a time, so that an older reading never overwrites a newer one.
SELECT pg_advisory_xact_lock(hashtext('cbir'), 4)

-- name: next_of_metadata_queue
SELECT id, photo_id FROM metadata_queue ORDER BY id DESC LIMIT %(count)s

-- name: count_metadata_queue
SELECT count(*) FROM metadata_queue

-- name: files_for_metadata
SELECT file.photo_id, file.id, file.path, source.path, archive.path, archive.changed, file.offline, caption
FROM location AS file
JOIN source ON source.id = file.source_id
LEFT JOIN location AS archive ON archive.id = file.archive_id
LEFT JOIN download ON split_part(name, '/', 2) = split_part(encode(file.path, 'escape'), '/', -1)
WHERE file.photo_id = ANY (%(ids)s) ORDER BY file.photo_id, file.path

-- name: store_metadata
-- A photo may have been purged since its files were read.
WITH said AS (
    SELECT * FROM json_to_recordset(%(records)s::json) AS said (
        photo_id bigint, taken timestamp, taken_from text, title text, caption text, keywords text[], people text[],
        rating smallint, camera text, latitude float8, longitude float8, keys text[], words text[]
    ) WHERE (SELECT NOT purged FROM photo WHERE id = photo_id)
), dated AS (
    UPDATE photo SET taken = said.taken FROM said WHERE id = photo_id AND photo.taken IS DISTINCT FROM said.taken
)
INSERT INTO metadata
SELECT photo_id, taken_from, title, caption, keywords, people, rating, camera, latitude, longitude, keys,
       setweight(to_tsvector('simple', words[1]), 'A') || setweight(to_tsvector('simple', words[2]), 'B')
       || setweight(to_tsvector('simple', words[3]), 'C') || to_tsvector('simple', words[4])
FROM said
ON CONFLICT (photo_id) DO UPDATE
SET (taken_from, title, caption, keywords, people, rating, camera, latitude, longitude, keys, words) = (
    excluded.taken_from, excluded.title, excluded.caption, excluded.keywords, excluded.people, excluded.rating,
    excluded.camera, excluded.latitude, excluded.longitude, excluded.keys, excluded.words
)

-- name: finish_metadata
-- A file that couldn't be read gets a stamp that no file has, so that the next scan to see it queues it.
WITH unread AS (
    UPDATE location SET changed = -1
    WHERE id IN (SELECT coalesce(archive_id, id) FROM location WHERE id = ANY (%(unread)s::bigint[]))
)
DELETE FROM metadata_queue WHERE id = ANY (%(ids)s)

-- name: caption_downloads
WITH changed AS (
    UPDATE download SET caption = listed.caption
    FROM unnest(%(urls)s::text[], %(captions)s::text[]) AS listed (url, caption)
    WHERE md5(download.url) = md5(listed.url) AND download.caption IS DISTINCT FROM listed.caption
    RETURNING name
)
INSERT INTO metadata_queue (photo_id)
SELECT photo_id FROM location JOIN changed ON split_part(name, '/', 2) = split_part(encode(path, 'escape'), '/', -1)
WHERE photo_id IS NOT NULL

-- name: has_word
SELECT EXISTS (SELECT FROM metadata WHERE words @@ to_tsquery('simple', %(word)s))

-- name: photos_with_word
SELECT string_agg(int8send(photo_id), '') FROM metadata WHERE words @@ to_tsquery('simple', %(word)s)

-- name: metadata_names
-- The commonest keywords, people and cameras.
SELECT kind, array_agg(name ORDER BY rank) FROM (
    SELECT kind, name, row_number() OVER (PARTITION BY kind ORDER BY count(*) DESC, name) AS rank
    FROM (
        SELECT 'keyword' AS kind, unnest(keywords) AS name FROM metadata
        UNION ALL SELECT 'person', unnest(people) FROM metadata
        UNION ALL SELECT 'camera', camera FROM metadata WHERE camera IS NOT NULL
    ) AS named GROUP BY kind, name
) AS ranked WHERE rank <= %(count)s GROUP BY kind
