-- name: passes
-- Whether the photo `found.photo_id` passes a query's filters. The planner drops those that are null.
found.photo_id <= %(as_of)s
AND found.photo_id NOT IN (SELECT id FROM photo WHERE homeless)
AND (%(folders)s::bytea[] IS NULL OR found.photo_id IN (
    SELECT photo_id FROM location, unnest(%(folders)s::bytea[]) AS folder
    WHERE substring(path FOR length(folder)) = folder
))
AND (%(taken)s::tsmultirange IS NULL OR found.photo_id IN (
    SELECT id FROM photo WHERE taken <@ %(taken)s::tsmultirange
))
AND (%(pixels)s::int8multirange IS NULL OR found.photo_id IN (
    SELECT id FROM photo WHERE width::bigint * height <@ %(pixels)s::int8multirange
))
AND (%(shapes)s::int[] IS NULL OR found.photo_id IN (
    SELECT id FROM photo WHERE sign(width - height) = ANY (%(shapes)s::int[])
))
AND (%(present)s::text[] IS NULL OR found.photo_id IN (
    SELECT photo_id FROM labelling
    WHERE NOT EXISTS (SELECT FROM unnest(%(present)s::text[]) AS family WHERE NOT patterns && family::int[])
))
AND (%(absent)s::int[] IS NULL OR found.photo_id IN (
    SELECT photo_id FROM labelling WHERE NOT patterns && %(absent)s::int[]
))

-- name: last_photo
SELECT coalesce(max(id), 0) FROM photo

-- name: shortlist_by_signature
SELECT photo_id FROM signature AS found WHERE
-- include: passes
ORDER BY vector <#> %(vector)s, photo_id LIMIT %(count)s

-- name: passing
SELECT photo_id FROM unnest(%(ids)s::bigint[]) AS found (photo_id) WHERE
-- include: passes

-- name: shortlist_by_meaning
SELECT photo_id FROM meaning AS found WHERE EXISTS (SELECT FROM analysis WHERE photo_id = found.photo_id) AND
-- include: passes
ORDER BY vector <#> %(vector)s, photo_id LIMIT %(count)s

-- name: shortlist_by_layout
SELECT photo_id FROM labelling AS found WHERE
-- include: passes
ORDER BY layout <#> %(layout)s, photo_id LIMIT %(count)s

-- name: shortlist_by_region
SELECT photo_id FROM region AS found WHERE
-- include: passes
GROUP BY photo_id ORDER BY min(code <~> (SELECT ('x' || %(code)s)::varbit)), photo_id LIMIT %(count)s

-- name: newest_photos
SELECT photo_id FROM (SELECT id AS photo_id, taken FROM photo) AS found WHERE
-- include: passes
ORDER BY taken DESC NULLS LAST, photo_id OFFSET %(offset)s LIMIT %(count)s

-- name: oldest_photos
SELECT photo_id FROM (SELECT id AS photo_id, taken FROM photo) AS found WHERE
-- include: passes
ORDER BY taken, photo_id DESC OFFSET %(offset)s LIMIT %(count)s

-- name: signatures
SELECT photo_id, halfvec_send(vector) FROM signature WHERE photo_id = ANY (%(ids)s)

-- name: scenes
SELECT geometry, labels, CASE WHEN %(with_appearance)s THEN appearance END
FROM analysis JOIN labelling USING (photo_id)
WHERE photo_id = ANY (%(ids)s) ORDER BY photo_id

-- name: thumbnails
SELECT photo_id, jpeg FROM thumbnail WHERE photo_id = ANY (%(ids)s)

-- name: signature_signs
SELECT photo_id, varbit_send(binary_quantize(vector)) FROM signature ORDER BY photo_id

-- name: photos_with_copies
SELECT photo_id FROM location WHERE photo_id IS NOT NULL GROUP BY photo_id HAVING count(*) > 1 ORDER BY photo_id
