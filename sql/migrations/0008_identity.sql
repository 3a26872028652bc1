-- A photo's row outlives its files, so that it gets its id back if it returns. `pixels` is the SHA-256 of its
-- thumbnail, by which it is known again if only its metadata has changed. A purged photo has no other rows.
ALTER TABLE photo ADD pixels bytea, ADD purged boolean NOT NULL DEFAULT false;
DROP INDEX photo_homeless;
CREATE INDEX photo_homeless ON photo (id) WHERE homeless AND NOT purged;
CREATE INDEX photo_former ON photo (pixels) WHERE homeless;

-- The photo that a file held before it became unreadable, as it does for a moment while it is rewritten.
ALTER TABLE location ADD previous_id bigint REFERENCES photo;
CREATE INDEX location_previous ON location (previous_id) WHERE previous_id IS NOT NULL;
CREATE INDEX location_offline ON location (photo_id) WHERE offline;

-- Its folder is missing or empty, though the disk that it was on is there.
ALTER TABLE source ADD vanished boolean NOT NULL DEFAULT false;

-- Analyses by a newly chosen recipe wait here until every photo has one, and then replace the old ones at once.
ALTER TABLE collection ADD next_recipe bytea;
CREATE TABLE next_analysis (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    geometry bytea NOT NULL,
    codes bytea NOT NULL,
    region_map bytea NOT NULL,
    signature bytea NOT NULL  -- Little-endian float16.
);
