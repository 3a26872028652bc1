-- Shortlists come from an index in each process's memory, which mirrors a few hundred bytes of each photo.
-- Rows that lack them are filled in from their stored regions when the collection opens.
DROP TABLE region;
ALTER TABLE labelling DROP layout, ADD things bytea;
ALTER TABLE labelling ALTER things SET STORAGE MAIN;
CREATE INDEX labelling_unindexed ON labelling (photo_id) WHERE things IS NULL;

CREATE TABLE part (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    parts bytea NOT NULL
);
ALTER TABLE part ALTER parts SET STORAGE MAIN, SET (toast_tuple_target = 4000);
ALTER TABLE labelling SET (toast_tuple_target = 4000);

-- The index holds photos in blocks of 8,192 ids. A process reads a block again when the sum of its stamps changes.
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
SELECT restamp('{signature, meaning}', array_agg(id)) FROM photo;

-- So that a filter which few photos pass doesn't read them all.
CREATE INDEX labelling_patterns ON labelling USING gin (patterns);
CREATE INDEX photo_pixels ON photo ((width::bigint * height));
CREATE INDEX photo_shape ON photo (sign(width - height));
