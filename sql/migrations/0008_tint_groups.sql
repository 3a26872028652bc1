-- Tints become groups of like colour, whatever colour is asked for. They are filled in when the collection opens.
ALTER TABLE labelling DROP tints;
ALTER TABLE labelling ADD tints bytea;
ALTER TABLE labelling ALTER tints SET STORAGE MAIN;
CREATE INDEX labelling_unindexed ON labelling (photo_id) WHERE tints IS NULL;
