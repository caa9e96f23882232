-- Format version 3: the user's own labels, and what `list` and `duplicates` need of each file.

-- No run and no `prune` changes or removes a row of this table.
CREATE TABLE labels (
    shape BLOB NOT NULL UNIQUE,
    label TEXT, -- null once taken back, so that a merge does not bring it again
    category TEXT,
    time_us INTEGER NOT NULL, -- since 1970; the newer label wins a merge
    -- A hash of the bytes of the file and its companions, or else `shape`. When the same bytes are
    -- drawn in another way, the new shape gets a row too, and rows of one origin change together.
    origin BLOB NOT NULL,
    origin_hint TEXT NOT NULL -- the file's size and member, so that few files have to be hashed
) STRICT;

CREATE INDEX labels_by_origin ON labels (origin);
CREATE INDEX labels_by_hint ON labels (origin_hint);

-- The embeddings of the first look's views in a row, in little-endian float32, which examples are
-- compared with; null in older answers.
ALTER TABLE results ADD COLUMN views BLOB;

-- The examples that a run was given beside the corrections, so that its answers can be taught again.
CREATE TABLE examples (
    lesson BLOB NOT NULL, -- a hash of all those examples
    number INTEGER NOT NULL,
    label TEXT NOT NULL,
    view_bytes INTEGER NOT NULL,
    views BLOB NOT NULL, -- as in `results`
    UNIQUE (lesson, number)
) STRICT;

-- As in `examples`; null if the file's last run was given none.
ALTER TABLE files ADD COLUMN lesson BLOB;

-- The gist of the file's current answer, with what examples made of it. `results` stays zero-shot.
ALTER TABLE files ADD COLUMN label TEXT;
ALTER TABLE files ADD COLUMN score BLOB; -- little-endian float32
ALTER TABLE files ADD COLUMN unknown INTEGER;
ALTER TABLE files ADD COLUMN category TEXT;
ALTER TABLE files ADD COLUMN from_examples INTEGER;

-- Null until the file is read again. See `measures.rs`.
ALTER TABLE files ADD COLUMN measures BLOB;

UPDATE files SET (label, score, unknown, category, from_examples) = (
    SELECT prediction ->> 'label', substr(scores, 5, 4), prediction ->> 'unknown',
        prediction ->> 'category', 0
    FROM results
    WHERE (results.shape, results.question, results.first_up)
        = (files.shape, files.question, files.first_up) AND json_valid(prediction)
);
