-- What a photo's files, their sidecars and their names say of it. Its date is in `photo`.
CREATE TABLE metadata (
    photo_id bigint PRIMARY KEY REFERENCES photo ON DELETE CASCADE,
    taken_from text,
    title text,
    caption text,
    keywords text[] NOT NULL,
    people text[] NOT NULL,
    rating smallint,
    camera text,
    latitude float8,
    longitude float8,
    keys text[] NOT NULL,     -- The keywords and people as filters spell them, such as 'person:anna'.
    words tsvector NOT NULL   -- By weight: A, keywords and people; B, the title; C, the caption; D, names of files.
);
CREATE INDEX metadata_keys ON metadata USING gin (keys);
CREATE INDEX metadata_words ON metadata USING gin (words);
CREATE INDEX metadata_latitude ON metadata (latitude) WHERE latitude IS NOT NULL;

ALTER TABLE download ADD caption text;  -- The other columns of its list.

-- The photos whose metadata is to be read. One may be here twice, so that a change during a reading isn't lost.
CREATE TABLE metadata_queue (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    photo_id bigint NOT NULL
);
INSERT INTO metadata_queue (photo_id) SELECT id FROM photo WHERE NOT orphaned ORDER BY id;

-- Queue the photos that a file may speak of, when it has been read, has come back, or has gone.
CREATE FUNCTION queue_metadata() RETURNS trigger LANGUAGE plpgsql SET search_path = cbir AS $$
DECLARE
    -- A sidecar's name, without this ending, is the start of its photo's.
    ending text := CASE WHEN OLD.photo_id IS NULL THEN substring(
        encode(OLD.path, 'escape') FROM '(?i)(?:\.[a-z]\w{0,4})?(?:\.s?[a-z-]*)?(?:\(\d+\))?\.(?:xmp|json|txt)$'
    ) END;
    start bytea := substring(substring(OLD.path FOR length(OLD.path) - length(ending)) FOR 999);
BEGIN
    INSERT INTO metadata_queue (photo_id)
    SELECT DISTINCT photo FROM unnest(ARRAY[OLD.photo_id, NEW.photo_id]) AS photo WHERE photo IS NOT NULL;
    IF NEW.state IN ('archive', 'skipped') THEN
        INSERT INTO metadata_queue (photo_id)
        SELECT photo_id FROM location WHERE archive_id = NEW.id AND photo_id IS NOT NULL;
    ELSIF start IS NOT NULL AND OLD.archive_id IS NULL THEN
        INSERT INTO metadata_queue (photo_id)
        SELECT photo_id FROM location
        WHERE substring(path FOR 1000) BETWEEN start AND start || '\xff'::bytea AND photo_id IS NOT NULL
          AND position('/' IN substring(path FROM length(start) + 1)) = 0;
    END IF;
    RETURN NULL;
END $$;

-- An archive's members are queued together, when all of it has been read.
CREATE TRIGGER settled AFTER UPDATE ON location FOR EACH ROW
WHEN (NEW.archive_id IS NULL AND NEW.state <> 'pending' AND (OLD.state = 'pending' OR OLD.offline AND NOT NEW.offline))
EXECUTE FUNCTION queue_metadata();
CREATE TRIGGER dropped AFTER DELETE ON location FOR EACH ROW EXECUTE FUNCTION queue_metadata();
