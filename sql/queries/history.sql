-- Changes are made one at a time, under `lock_library`, so the one in hand is the last.

-- name: start_change
INSERT INTO change DEFAULT VALUES RETURNING id

-- name: finish_change
WITH old AS (DELETE FROM change WHERE id IN (SELECT id FROM change ORDER BY id DESC OFFSET %(kept)s))
UPDATE change SET what = %(what)s, reversal = %(reversal)s WHERE id = %(id)s

-- name: drop_idle_change
DELETE FROM change WHERE id = %(id)s AND NOT EXISTS (SELECT FROM annotation WHERE change_id = %(id)s)
AND NOT EXISTS (SELECT FROM former_annotation WHERE dropped_by = %(id)s)

-- name: keep_dropped
-- It follows a `dropped` that returns the rows of annotations.
INSERT INTO former_annotation SELECT *, (SELECT max(id) FROM change) FROM dropped

-- name: changes
SELECT id, made, what FROM change ORDER BY id DESC

-- name: reversals
SELECT id, reversal FROM change WHERE id >= %(id)s ORDER BY id DESC

-- name: undo_annotations
-- Returns the photos whose marks have changed. A later mark overrules an earlier, so a free id is taken back.
WITH added AS (DELETE FROM annotation WHERE change_id = %(id)s RETURNING hash),
     restored AS (
         INSERT INTO annotation (id, hash, kind, batch, names, mask, picture, is_thing, change_id) OVERRIDING SYSTEM VALUE
         SELECT CASE WHEN id < (SELECT max(id) FROM annotation) AND id NOT IN (SELECT id FROM annotation) THEN id
                     ELSE nextval(pg_get_serial_sequence('annotation', 'id')) END,
                hash, kind, batch, names, mask, picture, is_thing, change_id
         FROM former_annotation WHERE dropped_by = %(id)s AND change_id IS DISTINCT FROM %(id)s
         ORDER BY former_annotation.id RETURNING hash
     )
SELECT id FROM photo WHERE hash IN (SELECT hash FROM added UNION SELECT hash FROM restored)

-- name: drop_change
DELETE FROM change WHERE id = %(id)s

-- name: forget_changes
DELETE FROM change
