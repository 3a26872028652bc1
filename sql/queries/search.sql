-- name: passes
-- Further conditions on a row of `photo`, from a query's filters. Some are said twice, first in a wider form that
-- an index serves.
-- if: folders
AND EXISTS (
    SELECT FROM location WHERE photo_id = photo.id
    AND substring(path FOR 1000) BETWEEN %(first_path)s AND %(last_path)s
    AND path LIKE ANY (%(folders)s::bytea[])
)
-- if: taken
AND taken <@ range_merge(%(taken)s::tsmultirange) AND taken <@ %(taken)s::tsmultirange
-- if: undated_or
AND (taken IS NULL OR taken <@ %(undated_or)s::tsmultirange)
-- if: keys
AND EXISTS (SELECT FROM metadata WHERE photo_id = photo.id AND keys @> %(keys)s::text[])
-- if: words
AND EXISTS (SELECT FROM metadata WHERE photo_id = photo.id AND words @@ to_tsquery('simple', %(words)s))
-- if: ratings
AND EXISTS (SELECT FROM metadata WHERE photo_id = photo.id AND coalesce(rating, 0)::int <@ %(ratings)s::int4multirange)
-- if: cameras
AND EXISTS (SELECT FROM metadata WHERE photo_id = photo.id AND camera ~* ANY (%(cameras)s::text[]))
-- if: latitudes
AND EXISTS (
    SELECT FROM metadata,
        unnest(%(latitudes)s::float8[], %(longitudes)s::float8[], %(reaches)s::float8[]) AS place (north, east, reach)
    WHERE photo_id = photo.id AND latitude BETWEEN %(south)s AND %(north)s
      -- The haversine formula.
      AND sind((latitude - north) / 2) ^ 2 + cosd(latitude) * cosd(north) * sind((longitude - east) / 2) ^ 2
          <= sind(least(reach, 180) / 2) ^ 2
)
-- if: pixels
AND width::bigint * height <@ range_merge(%(pixels)s::int8multirange) AND width::bigint * height <@ %(pixels)s::int8multirange
-- if: shapes
AND sign(width - height) = ANY (%(shapes)s::float8[])
-- if: first_present absent
AND EXISTS (
    SELECT FROM labelling WHERE photo_id = photo.id
    AND (%(first_present)s::int[] IS NULL OR patterns && %(first_present)s::int[])
    AND (%(absent)s::int[] IS NULL OR NOT patterns && %(absent)s::int[])
    AND (%(also_present)s::text[] IS NULL
         OR NOT EXISTS (SELECT FROM unnest(%(also_present)s::text[]) AS family WHERE NOT patterns && family::int[]))
)
-- always

-- name: passing
SELECT string_agg(int8send(id), '') FROM photo
WHERE (%(ids)s::bigint[] IS NULL OR id = ANY ((SELECT %(ids)s::bigint[])::bigint[]))
-- include: passes

-- name: newest_photos
SELECT id FROM photo WHERE id <= %(as_of)s AND NOT orphaned
-- include: passes
ORDER BY taken DESC NULLS LAST, id OFFSET %(offset)s LIMIT %(count)s

-- name: oldest_photos
SELECT id FROM photo WHERE id <= %(as_of)s AND NOT orphaned
-- include: passes
ORDER BY taken, id DESC OFFSET %(offset)s LIMIT %(count)s

-- name: thumbnails
SELECT photo_id, jpeg FROM thumbnail WHERE
-- include: among

-- name: photos_with_copies
SELECT photo_id FROM location WHERE photo_id IS NOT NULL GROUP BY photo_id HAVING count(*) > 1 ORDER BY photo_id
