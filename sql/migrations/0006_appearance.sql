-- A photo's appearance vectors just fit a page. In the row, Postgres can ask the disk for a whole shortlist's at
-- once; out of line, it waits for each in turn.
CREATE TABLE appearance (
    photo_id bigint NOT NULL,
    codes bytea NOT NULL
) WITH (toast_tuple_target = 8160);
ALTER TABLE appearance ALTER codes SET STORAGE EXTERNAL;
INSERT INTO appearance SELECT photo_id, appearance || ''::bytea FROM analysis;  -- As one value, not its old pointer.
ALTER TABLE appearance ADD PRIMARY KEY (photo_id), ADD FOREIGN KEY (photo_id) REFERENCES analysis ON DELETE CASCADE;
ALTER TABLE analysis DROP appearance;
CLUSTER analysis USING analysis_pkey;  -- This gives the space back.

-- Filters check thousands of photos for a shortlist, and these answer without the tables.
CREATE INDEX photo_facts ON photo (id) INCLUDE (taken, width, height);
ALTER TABLE labelling DROP CONSTRAINT labelling_pkey, ADD PRIMARY KEY (photo_id) INCLUDE (patterns);

-- The stored things still serve. Relabelling renews them, with readings that differ more from each other.
UPDATE collection  -- During a restore, the sequence is still behind the rows.
SET version = setval('collection_version', greatest(version + 1, nextval('collection_version')));
