-- name: annotation_names
SELECT DISTINCT unnest(names) FROM annotation

-- name: lock_saved_queries
SELECT name, query FROM saved_search FOR UPDATE

-- name: update_saved_query
UPDATE saved_search SET query = %(query)s WHERE name = %(name)s
