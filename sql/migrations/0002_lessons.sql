-- What users taught and corrected. It refers to no photo's or region's row, so it outlives the file, and a
-- change of encoder or segmenter.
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
