-- The index gains each photo's tints. Rows that lack them are filled in when the collection opens.
ALTER TABLE labelling ADD tints bytea;
ALTER TABLE labelling ALTER tints SET STORAGE MAIN;
DROP INDEX labelling_unindexed;
CREATE INDEX labelling_unindexed ON labelling (photo_id) WHERE tints IS NULL;
