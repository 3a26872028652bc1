-- Words are on when this has its row.
CREATE TABLE words (
    single boolean PRIMARY KEY DEFAULT true CHECK (single),
    ready boolean NOT NULL,  -- The model has been fetched.
    problem text             -- Why the daemon can't get or run it.
);

-- SigLIP 2's unit vector of a photo's thumbnail. It doesn't depend on the recipe.
CREATE TABLE meaning (
    photo_id bigint PRIMARY KEY REFERENCES photo ON DELETE CASCADE,
    vector halfvec(768) NOT NULL
);
ALTER TABLE meaning ALTER vector SET STORAGE PLAIN;

CREATE TABLE meaning_queue (
    photo_id bigint PRIMARY KEY REFERENCES photo ON DELETE CASCADE
);
