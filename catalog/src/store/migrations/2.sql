-- Format version 2: questions can be read back, and a file names its current answer.

CREATE TABLE questions (
    question BLOB NOT NULL UNIQUE, -- as in `results`; format 1 kept only this hash, so its are missing
    settings TEXT NOT NULL, -- a JSON object: the model, the preset and the options
    labels TEXT NOT NULL -- a TOML label file
) STRICT;

-- The answer's embedding, in little-endian float32; null in the answers of format 1.
ALTER TABLE results ADD COLUMN embedding BLOB;

-- With `shape` and `first_up`, this is the key of the file's current answer in `results`. From this
-- format on, `first_up` holds all that the file tells of its pose, and not its format's axis alone.
ALTER TABLE files ADD COLUMN question BLOB;

-- A hash of the settings that the file was read with; null if it must be read again.
ALTER TABLE files ADD COLUMN reading BLOB;

-- The newest answer was the last one shown. Format 1's stamps hashed more than sizes and times, so
-- they cannot be compared: an empty stamp says so.
UPDATE files SET stamp = x'', question = (
    SELECT question FROM results
    WHERE results.shape = files.shape AND results.first_up = files.first_up
    ORDER BY results.rowid DESC LIMIT 1
);
