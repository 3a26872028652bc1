-- The things that the detector finds in a photo. docs/storage.md has the format.
CREATE TABLE detection (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    records bytea,  -- Null until the daemon has run the detector on the photo's thumbnail.
    is_fused boolean NOT NULL DEFAULT false  -- With what OWL-ViT sees, once words are on.
) WITH (toast_tuple_target = 8160);
ALTER TABLE detection ALTER records SET STORAGE EXTERNAL;
CREATE INDEX detection_waiting ON detection (photo_id) WHERE records IS NULL;
CREATE INDEX detection_unfused ON detection (photo_id) WHERE NOT is_fused AND records <> '';
INSERT INTO detection (photo_id, records)
SELECT photo_id, CASE convert_from(recipe, 'UTF8')::json ->> 'encoder' WHEN 'none' THEN ''::bytea END
FROM analysis, collection;

DELETE FROM next_analysis;  -- They lack detections, so they are made again.
ALTER TABLE next_analysis ADD detections bytea NOT NULL;

-- Whether a mark was made on a detection, and not on regions.
ALTER TABLE annotation ADD is_thing boolean NOT NULL DEFAULT false;

-- Until the collection is next opened, its library has only the patterns of regions.
ALTER TABLE collection ADD lacks_vocabulary boolean NOT NULL DEFAULT false;
UPDATE collection SET lacks_vocabulary = true;

-- A row of facts has a new field.
UPDATE object SET salience = NULL, keys = NULL, labelled = NULL, unlabelled = NULL, codes = NULL WHERE salience IS NOT NULL;
