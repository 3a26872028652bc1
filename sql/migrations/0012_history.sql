-- The latest changes to the library and to what users taught, with what it takes to undo each.
CREATE TABLE change (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    made timestamptz NOT NULL DEFAULT clock_timestamp(),
    what text NOT NULL DEFAULT '',
    reversal bytea  -- JSON: what the library was, as far as it differed. Null if it stayed as it was.
);

ALTER TABLE annotation ADD change_id bigint REFERENCES change ON DELETE SET NULL;  -- The change that added it.

-- The annotations that a change took away.
CREATE TABLE former_annotation (
    LIKE annotation,
    dropped_by bigint NOT NULL REFERENCES change ON DELETE CASCADE,
    FOREIGN KEY (change_id) REFERENCES change ON DELETE SET NULL
);
CREATE INDEX former_annotation_change ON former_annotation (dropped_by);
