-- name: prepare_session
-- cbir's tables have a schema to themselves, so that an outside database can hold other things too.
SELECT set_config('search_path', 'cbir, ' || current_setting('search_path'), false),
       set_config('jit', 'off', false),
       set_config('plan_cache_mode', 'force_custom_plan', false)

-- name: has_schema
SELECT to_regclass('cbir.migration') IS NOT NULL

-- name: lock_schema
SELECT pg_advisory_xact_lock(hashtext('cbir'), 1)

-- name: create_schema
CREATE EXTENSION IF NOT EXISTS vector;
CREATE SCHEMA IF NOT EXISTS cbir;
CREATE TABLE IF NOT EXISTS cbir.migration (number integer PRIMARY KEY)

-- name: last_migration
SELECT coalesce(max(number), 0) FROM cbir.migration

-- name: record_migration
INSERT INTO cbir.migration VALUES (%(number)s)
