-- name: restamp
SELECT restamp(%(kinds)s, %(ids)s::bigint[])

-- name: restamp_gone
SELECT restamp('{descriptor, image_embedding, object}', array_agg(id)) FROM gone

-- name: stamps
SELECT block, sum(stamp) FROM stamp WHERE kind = %(kind)s GROUP BY block ORDER BY block

-- name: id_space
SELECT coalesce(max(id), 0), ARRAY(SELECT id FROM photo WHERE orphaned AND NOT purged) FROM photo

-- name: among
-- Behind a subquery, the planner doesn't weigh each of the ids, and always takes the index. The idle OR makes that
-- a bitmap scan, which asks the disk for all its pages ahead.
(photo_id = ANY ((SELECT %(ids)s::bigint[])::bigint[]) OR photo_id < 0)

-- name: objects
SELECT string_agg(int8send(photo_id) || int2send(salience)
           || int4send(length(labelled)) || int4send(length(unlabelled)) || int4send(length(codes)), ''),
       string_agg(keys, '') FILTER (WHERE %(labelled)s), string_agg(labelled, '') FILTER (WHERE %(labelled)s),
       string_agg(unlabelled, '') FILTER (WHERE %(unlabelled)s), string_agg(codes, '') FILTER (WHERE %(unlabelled)s)
FROM (
    SELECT * FROM object WHERE salience IS NOT NULL AND
-- include: among
    ORDER BY photo_id
) AS some_objects

-- name: copy_objects
COPY object (photo_id, salience, keys, labelled, unlabelled, codes, listed) FROM STDIN (FORMAT BINARY)

-- name: drop_objects
DELETE FROM object WHERE
-- include: among

-- name: photos_without_objects
SELECT photo_id FROM object WHERE salience IS NULL

-- name: vacuum_objects
-- Or each search would also read the pages of the empty rows that were replaced.
VACUUM (ANALYZE) object

-- name: descriptors
SELECT photo_id, halfvec_send(vector) FROM descriptor WHERE
-- include: among

-- name: image_embeddings
SELECT photo_id, halfvec_send(vector) FROM image_embedding WHERE
-- include: among

-- name: descriptor_products
SELECT photo_id, float8send(-(vector <#> %(vector)s)) FROM descriptor WHERE
-- include: among

-- name: image_embedding_products
SELECT photo_id, float8send(-(vector <#> %(vector)s)) FROM image_embedding WHERE
-- include: among

-- name: descriptor_sample
SELECT photo_id FROM descriptor WHERE photo_id BETWEEN %(first)s AND %(last)s ORDER BY hashint8(photo_id) LIMIT %(count)s

-- name: image_embedding_sample
SELECT photo_id FROM image_embedding WHERE photo_id BETWEEN %(first)s AND %(last)s ORDER BY hashint8(photo_id) LIMIT %(count)s

-- name: descriptor_codes
SELECT string_agg(int8send(photo_id) || varbit_send(binary_quantize(vector - %(centre)s)), '')
FROM descriptor WHERE photo_id BETWEEN %(first)s AND %(last)s

-- name: image_embedding_codes
SELECT string_agg(int8send(photo_id) || varbit_send(binary_quantize(vector - %(centre)s)), '')
FROM image_embedding WHERE photo_id BETWEEN %(first)s AND %(last)s

-- name: listed_objects
SELECT photo_id, listed FROM object WHERE
-- include: among
