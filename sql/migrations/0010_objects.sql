-- Tables and columns take the field's names.
ALTER TABLE signature RENAME TO descriptor;
ALTER TABLE meaning RENAME TO image_embedding;
ALTER TABLE meaning_queue RENAME TO embedding_queue;
ALTER TABLE appearance RENAME TO region_embedding;
ALTER TABLE lesson RENAME TO annotation;
ALTER TABLE photo RENAME homeless TO orphaned;
ALTER TABLE next_analysis RENAME signature TO descriptor;
ALTER INDEX signature_pkey RENAME TO descriptor_pkey;
ALTER INDEX meaning_pkey RENAME TO image_embedding_pkey;
ALTER INDEX meaning_queue_pkey RENAME TO embedding_queue_pkey;
ALTER INDEX appearance_pkey RENAME TO region_embedding_pkey;
ALTER INDEX lesson_pkey RENAME TO annotation_pkey;
ALTER INDEX lesson_hash RENAME TO annotation_hash;
ALTER INDEX photo_homeless RENAME TO photo_orphaned;
DELETE FROM stamp WHERE kind IN ('things', 'parts');
UPDATE stamp SET kind = CASE kind WHEN 'signature' THEN 'descriptor' ELSE 'image_embedding' END;

-- One table of objects takes the place of three kinds of record that held costs. docs/storage.md has its format.
DROP TABLE part;
ALTER TABLE labelling DROP things, DROP tints;
CLUSTER labelling USING labelling_pkey;  -- This gives the space back.
CREATE TABLE object (
    photo_id bigint PRIMARY KEY REFERENCES analysis ON DELETE CASCADE,
    salience smallint,  -- Null until the row is filled in from the photo's regions, when the collection opens.
    keys bytea,
    labelled bytea,
    unlabelled bytea,
    codes bytea
) WITH (toast_tuple_target = 8160);
ALTER TABLE object ALTER keys SET STORAGE EXTERNAL, ALTER labelled SET STORAGE EXTERNAL,
    ALTER unlabelled SET STORAGE EXTERNAL, ALTER codes SET STORAGE EXTERNAL;
CREATE INDEX object_unfilled ON object (photo_id) WHERE salience IS NULL;
INSERT INTO object (photo_id) SELECT photo_id FROM labelling;

-- The photos of one orientation are listed from the index alone.
DROP INDEX photo_shape;
CREATE INDEX photo_shape ON photo (sign(width - height)) INCLUDE (id, width, height);
