-- The schema of cbir 0.4.0, which reached it in seven steps. Its databases count as having had this migration, and
-- its backups are loaded into these tables, so no name and no column's place may change here.

-- One row: the choices that every stored analysis follows, and the pattern library.
CREATE SEQUENCE collection_version AS integer;  -- A number is never used twice, even after a rollback.
CREATE TABLE collection (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    version integer NOT NULL DEFAULT nextval('collection_version'),  -- Goes up with each change.
    recipe bytea NOT NULL,               -- JSON
    library bytea NOT NULL               -- JSON
);

CREATE TABLE daemon (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    paused boolean NOT NULL DEFAULT false
);

-- Paths are bytes, since file names need not be UTF-8. They are indexed by hash, since they can be
-- longer than an index entry.
CREATE TABLE source (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    path bytea NOT NULL,
    excludes bytea[] NOT NULL,
    mounts bytea[] NOT NULL DEFAULT '{}'  -- Mount points in or above it. Under one that has gone, nothing is deleted.
);
CREATE UNIQUE INDEX source_path ON source (sha256(path));

-- A photo is its content.
CREATE TABLE photo (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash bytea NOT NULL UNIQUE,  -- SHA-256 of the file
    size bigint NOT NULL,
    width integer NOT NULL,
    height integer NOT NULL,
    taken timestamp,
    homeless boolean NOT NULL DEFAULT false  -- No file has it, but a waiting one may turn out to.
);
CREATE INDEX photo_homeless ON photo (id) WHERE homeless;
CREATE INDEX photo_newest ON photo (taken DESC NULLS LAST, id);
CREATE INDEX photo_oldest ON photo (taken, id DESC);
-- So that a filter which few photos pass doesn't read them all.
CREATE INDEX photo_pixels ON photo ((width::bigint * height));
CREATE INDEX photo_shape ON photo (sign(width - height));
-- Filters check thousands of candidates, and this answers without the table.
CREATE INDEX photo_facts ON photo (id) INCLUDE (taken, width, height);

-- A file under a source. The pending ones are the daemon's queue.
CREATE TABLE location (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    source_id integer NOT NULL REFERENCES source ON DELETE CASCADE,
    path bytea NOT NULL,
    size bigint NOT NULL,
    modified bigint NOT NULL,  -- mtime and ctime, in nanoseconds.
    changed bigint NOT NULL,
    archive_id bigint REFERENCES location ON DELETE CASCADE,  -- For a member, whose path goes on from the archive's.
    offline boolean NOT NULL DEFAULT false,
    state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'photo', 'skipped', 'archive', 'other')),
    photo_id bigint REFERENCES photo,
    reason text,               -- Why it was skipped.
    claimed_by bigint          -- The advisory lock of the process that is working on it.
);
CREATE UNIQUE INDEX location_path ON location (sha256(path));
CREATE INDEX location_photo ON location (photo_id);
CREATE INDEX location_queue ON location (modified DESC) WHERE state = 'pending';
CREATE INDEX location_start ON location (substring(path FOR 1000));
CREATE INDEX location_archive ON location (archive_id) WHERE archive_id IS NOT NULL;

-- A listed URL, with its file under the collection's downloads folder, or why it has none.
CREATE TABLE download (
    url text NOT NULL,
    name text,
    reason text
);
CREATE UNIQUE INDEX download_url ON download (md5(url));
CREATE INDEX download_name ON download (split_part(name, '/', 2));

CREATE TABLE thumbnail (
    photo_id bigint PRIMARY KEY REFERENCES photo ON DELETE CASCADE,
    jpeg bytea NOT NULL
);
ALTER TABLE thumbnail ALTER jpeg SET STORAGE EXTERNAL;

-- A photo's regions are packed arrays, so that each table has one row a photo. docs/storage.md has the formats.
CREATE TABLE analysis (
    photo_id bigint PRIMARY KEY REFERENCES photo ON DELETE CASCADE,
    geometry bytea NOT NULL,
    region_map bytea NOT NULL
) WITH (toast_tuple_target = 4000);
ALTER TABLE analysis ALTER geometry SET STORAGE MAIN, ALTER region_map SET STORAGE EXTERNAL,
    CLUSTER ON analysis_pkey;

-- A photo's region embeddings just fit a page. In the row, Postgres can ask the disk for many photos' at once;
-- out of line, it waits for each in turn.
CREATE TABLE appearance (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    codes bytea NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE appearance ALTER codes SET STORAGE EXTERNAL;

-- A photo's global descriptor.
CREATE TABLE signature (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    vector halfvec(944) NOT NULL
);
ALTER TABLE signature ALTER vector SET STORAGE PLAIN;

CREATE TABLE labelling (
    photo_id bigint NOT NULL REFERENCES analysis ON DELETE CASCADE,
    version integer NOT NULL,    -- The collection's version when these labels were made.
    patterns integer[] NOT NULL, -- The labels that the photo holds.
    labels bytea NOT NULL,
    things bytea,                -- Postings of labels.
    tints bytea,                 -- Postings of colours.
    PRIMARY KEY (photo_id) INCLUDE (patterns)  -- Filters by label need not read the table.
) WITH (toast_tuple_target = 4000);
ALTER TABLE labelling ALTER labels SET STORAGE MAIN, ALTER things SET STORAGE MAIN, ALTER tints SET STORAGE MAIN;
CREATE INDEX labelling_version ON labelling (version);
CREATE INDEX labelling_patterns ON labelling USING gin (patterns);
CREATE INDEX labelling_unindexed ON labelling (photo_id) WHERE tints IS NULL;

-- Postings of region embeddings.
CREATE TABLE part (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    parts bytea NOT NULL
) WITH (toast_tuple_target = 4000);
ALTER TABLE part ALTER parts SET STORAGE MAIN;

-- Each process caches the index in blocks of 8,192 ids, and reads a block again when the sum of its stamps changes.
CREATE TABLE stamp (
    kind text NOT NULL,
    block integer NOT NULL,
    stamp integer NOT NULL DEFAULT (random() * 2147483646)::integer
);

-- Writers never wait for each other here: each adds a stamp, and drops the old ones that nobody else is dropping.
CREATE FUNCTION restamp(kinds text[], ids bigint[]) RETURNS void LANGUAGE sql BEGIN ATOMIC
    DELETE FROM stamp WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM stamp WHERE kind = ANY (kinds) AND block IN (SELECT id / 8192 FROM unnest(ids) AS id)
        FOR UPDATE SKIP LOCKED
    ));
    INSERT INTO stamp (kind, block)
    SELECT kind, block FROM unnest(kinds) AS kind, (SELECT DISTINCT id / 8192 AS block FROM unnest(ids) AS id) AS blocks;
END;

-- Annotations: what users taught and corrected. One refers to no photo's or region's row, so it outlives the
-- file, and a change of encoder or segmenter.
CREATE TABLE lesson (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    hash bytea NOT NULL,
    kind text NOT NULL CHECK (kind IN ('set', 'example', 'correction', 'counter')),
    batch integer NOT NULL,  -- The photos of one labelled set share a number.
    names text[] NOT NULL,   -- The name of each mask value, from 0. An empty name is no pattern.
    mask bytea NOT NULL,     -- PNG
    picture bytea NOT NULL   -- JPEG
);
CREATE INDEX lesson_hash ON lesson (hash);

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

-- Words are on when this has its row.
CREATE TABLE words (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    ready boolean NOT NULL,  -- The model has been fetched.
    problem text             -- Why the daemon can't get or run it.
);

-- SigLIP 2's image embedding, a unit vector, of a photo's thumbnail. It doesn't depend on the recipe.
CREATE TABLE meaning (
    photo_id bigint PRIMARY KEY REFERENCES photo ON DELETE CASCADE,
    vector halfvec(768) NOT NULL
);
ALTER TABLE meaning ALTER vector SET STORAGE PLAIN;

CREATE TABLE meaning_queue (
    photo_id bigint PRIMARY KEY REFERENCES photo ON DELETE CASCADE
);
