-- name: own_tables
-- Those that the migrations made, whatever else is in their schema. See prepare_session.
SELECT oid::regclass AS own, relname::text AS name FROM pg_class
WHERE relnamespace = current_schema()::regnamespace AND relname = ANY (current_setting('cbir.tables')::name[])

-- name: assume_tables
SELECT set_config('cbir.tables', %(tables)s::text[]::text, true)

-- name: tables
-- Each with the other tables that its foreign keys refer to.
WITH own_table AS (
-- include: own_tables
)
SELECT name, ARRAY(
    SELECT parent.name FROM pg_constraint JOIN own_table AS parent ON parent.own = confrelid
    WHERE conrelid = child.own AND confrelid <> conrelid
) FROM own_table AS child ORDER BY name

-- name: foreign_references
-- Other people's foreign keys to cbir's tables.
WITH own_table AS (
-- include: own_tables
)
SELECT quote_ident(conname) || ' of ' || conrelid::regclass FROM pg_constraint
WHERE confrelid IN (SELECT own FROM own_table) AND conrelid NOT IN (SELECT own FROM own_table) ORDER BY 1

-- name: empty_tables
-- TRUNCATE keeps views and grants, and unlike DELETE it never cascades to another table's rows.
DO $$ BEGIN
    EXECUTE (SELECT 'TRUNCATE ' || string_agg('ONLY ' || own, ', ' ORDER BY own) FROM (
-- include: own_tables
    ) AS own_table);
END $$

-- name: dump_table
COPY {table} TO STDOUT (FORMAT BINARY)

-- name: load_table
COPY {table} FROM STDIN (FORMAT BINARY)

-- name: holds_anything
SELECT EXISTS (SELECT FROM photo WHERE NOT purged) OR EXISTS (SELECT FROM annotation) OR EXISTS (SELECT FROM saved_search)
    OR (SELECT library <> %(starter)s FROM collection)

-- name: continue_sequences
-- Each identity column goes on after its rows. No sequence goes back, since a rollback wouldn't undo that.
DO $$ DECLARE counter record; BEGIN
    FOR counter IN
        SELECT own, attname, pg_get_serial_sequence(own::text, attname) AS name FROM (
-- include: own_tables
        ) AS own_table JOIN pg_attribute ON attrelid = own AND attnum > 0 AND NOT attisdropped
    LOOP
        CONTINUE WHEN counter.name IS NULL;
        EXECUTE format(
            'SELECT setval(%L, greatest(max(%I), (SELECT last_value FROM %s))) FROM %s HAVING count(*) > 0',
            counter.name, counter.attname, counter.name, counter.own
        );
    END LOOP;
END $$

-- name: analyse_tables
DO $$ BEGIN
    EXECUTE (SELECT 'ANALYZE ' || string_agg(own::text, ', ') FROM (
-- include: own_tables
    ) AS own_table);
END $$

-- name: continue_versions
-- Running processes must see a version that is new to them.
UPDATE collection SET version = setval('collection_version', greatest(version + 1, nextval('collection_version')))

-- name: versions
SELECT current_setting('server_version'), extversion FROM pg_extension WHERE extname = 'vector'

-- name: broken_photos
SELECT photo_id FROM analysis
WHERE NOT EXISTS (SELECT FROM thumbnail WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM region_embedding WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM descriptor WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM labelling WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM detection WHERE photo_id = analysis.photo_id)
   OR NOT EXISTS (SELECT FROM object WHERE photo_id = analysis.photo_id)

-- name: count_broken_photos
SELECT count(*) FROM (
-- include: broken_photos
) AS broken

-- name: drop_broken_analyses
WITH gone AS (DELETE FROM analysis WHERE photo_id IN (
-- include: broken_photos
) RETURNING photo_id AS id)
-- include: restamp_gone

-- name: count_lost_files
SELECT count(*) FROM location
WHERE state = 'photo' AND NOT EXISTS (SELECT FROM analysis WHERE photo_id = location.photo_id)

-- name: count_bad_indexes
SELECT count(*) FROM pg_index JOIN (
-- include: own_tables
) AS own_table ON own = indrelid WHERE NOT indisvalid

-- name: rebuild_indexes
-- One table is locked at a time.
DO $$ DECLARE target regclass; BEGIN
    FOR target IN SELECT own FROM (
-- include: own_tables
    ) AS own_table LOOP
        EXECUTE 'REINDEX TABLE ' || target;
        COMMIT;
    END LOOP;
END $$
