-- The objects that users are offered, as packed rows. They are made when the collection is next opened.
ALTER TABLE object ADD listed bytea;
UPDATE object SET salience = NULL, keys = NULL, labelled = NULL, unlabelled = NULL, codes = NULL WHERE salience IS NOT NULL;

-- The names of the library's patterns, for the views. `kinds` is the name, its parent's, and so on upwards.
CREATE TABLE label (
    pattern integer PRIMARY KEY,
    kinds text[] NOT NULL
);

-- A path that isn't UTF-8 comes with its other bytes in octal, as \351.
CREATE FUNCTION path_text(path bytea) RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$ BEGIN
    RETURN convert_from(path, 'UTF8');
EXCEPTION WHEN character_not_in_repertoire THEN
    RETURN encode(path, 'escape');
END $$;

-- Users' own views depend on these two. So later migrations may replace them, with new columns at the end, but never
-- drop them. Columns that are subqueries cost nothing unless they are asked for.
CREATE VIEW photos AS
SELECT id,
       (SELECT path_text(path) FROM location WHERE photo_id = photo.id ORDER BY offline, path LIMIT 1) AS path,
       ARRAY(SELECT path_text(path) FROM location WHERE photo_id = photo.id ORDER BY offline, path) AS paths,
       width, height, size, encode(hash, 'hex') AS sha256,
       taken, coalesce(taken_from, CASE WHEN taken IS NOT NULL THEN 'EXIF' END) AS taken_from,
       title, caption, coalesce(keywords, '{}') AS keywords, coalesce(people, '{}') AS people,
       rating, camera, latitude, longitude,
       descriptor.vector AS descriptor, image_embedding.vector AS image_embedding
FROM photo
LEFT JOIN metadata ON metadata.photo_id = id
LEFT JOIN descriptor ON descriptor.photo_id = id
LEFT JOIN image_embedding ON image_embedding.photo_id = id
WHERE NOT orphaned;

-- The offsets are those of LISTING in cbir/recognition/listing.py, and of RECORD in cbir/analysis/detections.py.
CREATE VIEW objects AS
SELECT photo.id AS photo_id, at / 21 AS number, kinds[1] AS label, kinds,
       (get_byte(listed, at + 10) / 255.0::float8)::real AS possibility,
       (get_byte(listed, at + 11) / 255.0::float8)::real AS necessity,
       ((get_byte(listed, at + 2) + 256 * get_byte(listed, at + 3)) / 65535.0::float8)::real AS x0,
       ((get_byte(listed, at + 4) + 256 * get_byte(listed, at + 5)) / 65535.0::float8)::real AS y0,
       ((get_byte(listed, at + 6) + 256 * get_byte(listed, at + 7)) / 65535.0::float8)::real AS x1,
       ((get_byte(listed, at + 8) + 256 * get_byte(listed, at + 9)) / 65535.0::float8)::real AS y1,
       nullif(get_byte(listed, at + 12), 0) - 1 AS detection,
       (
           SELECT l2_normalize(ARRAY(
               SELECT (get_byte(records, 169 * get_byte(listed, at + 12) - 128 + n) + 128) % 256 - 128
               FROM generate_series(0, 127) AS n
           )::vector)::vector(128)
           FROM detection WHERE photo_id = photo.id AND get_byte(listed, at + 12) > 0
       ) AS embedding
FROM photo
JOIN object ON photo_id = photo.id
CROSS JOIN generate_series(0, length(listed) - 1, 21) AS at
JOIN label ON pattern = get_byte(listed, at) + 256 * get_byte(listed, at + 1)
WHERE NOT orphaned;
