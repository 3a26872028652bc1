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

-- A photo's regions are packed arrays, so that ranking reads one row a photo. docs/storage.md has the formats.
CREATE TABLE analysis (
    photo_id bigint PRIMARY KEY REFERENCES photo ON DELETE CASCADE,
    geometry bytea NOT NULL,
    appearance bytea NOT NULL,
    region_map bytea NOT NULL
);

CREATE TABLE signature (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    vector halfvec(944) NOT NULL
);

-- The signs of each region's appearance vector, for shortlisting searches by object.
CREATE TABLE region (
    photo_id bigint NOT NULL REFERENCES analysis ON DELETE CASCADE,
    code varbit NOT NULL
);
CREATE INDEX region_photo ON region (photo_id);

CREATE TABLE labelling (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    version integer NOT NULL,    -- The collection's version when these labels were made.
    patterns integer[] NOT NULL, -- The labels that the photo holds.
    layout sparsevec NOT NULL,   -- Which patterns are where, for shortlisting sketches.
    labels bytea NOT NULL
);
CREATE INDEX labelling_version ON labelling (version);

ALTER TABLE thumbnail ALTER jpeg SET STORAGE EXTERNAL;
ALTER TABLE analysis ALTER appearance SET STORAGE EXTERNAL, ALTER region_map SET STORAGE EXTERNAL,
    ALTER geometry SET STORAGE MAIN, SET (toast_tuple_target = 4000);
ALTER TABLE signature ALTER vector SET STORAGE PLAIN;
ALTER TABLE labelling ALTER layout SET STORAGE MAIN, ALTER labels SET STORAGE MAIN;
