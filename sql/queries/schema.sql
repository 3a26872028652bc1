-- name: prepare_session
-- cbir's tables are in the schema cbir, which may hold other people's things too. The setting cbir.tables
-- names those that are cbir's. pgvector's types are found in whichever schema has them.
SELECT set_config('search_path', concat_ws(', ',
           'cbir',
           nullif(current_setting('search_path'), ''),
           (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector')
       ), false),
       set_config('cbir.tables', %(tables)s::text[]::text, false),
       set_config('jit', 'off', false),
       set_config('plan_cache_mode', 'force_custom_plan', false)

-- name: backend
SELECT pg_backend_pid()

-- name: pgvector_version
-- The one in use, or else the one that CREATE EXTENSION would give.
SELECT coalesce(installed_version, default_version) FROM pg_available_extensions WHERE name = 'vector'

-- name: has_schema
SELECT to_regclass('cbir.migration') IS NOT NULL

-- name: lock_schema
SELECT pg_advisory_xact_lock(hashtext('cbir'), 1)

-- name: hold_schema
-- Migrations and restores wait until this session ends.
SELECT pg_advisory_lock_shared(hashtext('cbir'), 1)

-- name: create_schema
-- Other tables may come to use pgvector, so it must not go with the schema cbir if that is ever dropped.
CREATE EXTENSION IF NOT EXISTS vector SCHEMA public;
CREATE SCHEMA IF NOT EXISTS cbir;
CREATE TABLE IF NOT EXISTS cbir.migration (number integer PRIMARY KEY)

-- name: last_migration
SELECT coalesce(max(number), 0) FROM cbir.migration

-- name: record_migration
INSERT INTO cbir.migration VALUES (%(number)s)

-- name: enter_scratch_schema
-- Until the transaction is rolled back, tables are made and looked for here first.
CREATE SCHEMA cbir_restore_scratch;
SELECT set_config('search_path', 'cbir_restore_scratch, ' || current_setting('search_path'), true)

-- name: read_only
-- After a first query, which this is, a transaction can't be made writable again.
SELECT set_config('transaction_read_only', 'on', true)
