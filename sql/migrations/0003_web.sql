CREATE TABLE saved_search (
    name text PRIMARY KEY,
    page text NOT NULL,
    query text NOT NULL  -- JSON
);

-- Small copies of the pictures last searched with in the browser, so that those searches' addresses reload.
CREATE TABLE upload (
    name text PRIMARY KEY,
    jpeg bytea NOT NULL,
    added timestamptz NOT NULL DEFAULT clock_timestamp()
);
