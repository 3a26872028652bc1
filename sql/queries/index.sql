-- name: restamp
SELECT restamp(%(kinds)s, %(ids)s::bigint[])

-- name: restamp_gone
SELECT restamp('{signature, meaning, things, parts}', array_agg(id)) FROM gone

-- name: stamps
SELECT block, sum(stamp) FROM stamp WHERE kind = %(kind)s GROUP BY block ORDER BY block

-- name: among
-- Behind a subquery, the planner doesn't weigh each of the ids, and always takes the index. The idle OR makes that
-- a bitmap scan, which asks the disk for all its pages ahead.
(photo_id = ANY ((SELECT %(ids)s::bigint[])::bigint[]) OR photo_id < 0)

-- name: in_block
photo_id BETWEEN %(first)s AND %(last)s

-- name: signature_block
SELECT string_agg(int2send((photo_id - %(first)s)::int2) || varbit_send(binary_quantize(vector)), '')
FROM signature WHERE
-- include: in_block

-- name: meaning_block
SELECT string_agg(int2send((photo_id - %(first)s)::int2) || varbit_send(binary_quantize(vector - %(centre)s)), '')
FROM meaning WHERE
-- include: in_block

-- name: things_block
SELECT string_agg(things, '') FROM labelling WHERE
-- include: in_block

-- name: tints_block
SELECT string_agg(tints, '') FROM labelling WHERE
-- include: in_block

-- name: parts_block
SELECT string_agg(parts, '') FROM part WHERE
-- include: in_block

-- name: signature_products
SELECT string_agg(int8send(photo_id) || float8send(-(vector <#> %(vector)s)), '')
FROM signature WHERE
-- include: among

-- name: meaning_products
SELECT string_agg(int8send(photo_id) || float8send(-(vector <#> %(vector)s)), '')
FROM meaning WHERE
-- include: among

-- name: homeless_photos
SELECT id FROM photo WHERE homeless AND NOT purged

-- name: copy_parts
COPY part (photo_id, parts) FROM STDIN (FORMAT BINARY)

-- name: drop_parts
DELETE FROM part WHERE
-- include: among

-- name: unindexed_photos
SELECT photo_id FROM labelling WHERE tints IS NULL
