-- Format version 1. `shape` is always a mesh's fingerprint: a hash of everything that is drawn.

-- One embedding a view, in little-endian float32. A row whose view starts with "details" holds
-- the share of creases in the four views around one up axis instead.
CREATE TABLE views (
    shape BLOB NOT NULL,
    pipeline TEXT NOT NULL, -- the model, its precision and the render settings
    view TEXT NOT NULL,
    embedding BLOB NOT NULL,
    UNIQUE (shape, pipeline, view)
) STRICT;

-- One embedding a shape and model, in little-endian float16, for search.
CREATE TABLE shapes (
    shape BLOB NOT NULL,
    model TEXT NOT NULL, -- the model's identity by content
    model_name TEXT NOT NULL,
    embedding BLOB NOT NULL,
    UNIQUE (shape, model)
) STRICT;

CREATE TABLE thumbnails (
    shape BLOB NOT NULL UNIQUE,
    jpeg BLOB NOT NULL
) STRICT;

CREATE TABLE results (
    shape BLOB NOT NULL,
    question BLOB NOT NULL, -- a hash of the labels and of every setting that affects the answer
    first_up TEXT NOT NULL, -- the axis that the file's format calls up
    prediction TEXT NOT NULL, -- as `classify --json` prints it, with `scores` left empty
    scores BLOB NOT NULL, -- falling: a label's position (uint32) and its score (float32)
    UNIQUE (shape, question, first_up)
) STRICT;

CREATE TABLE files (
    path BLOB NOT NULL, -- absolute
    member TEXT NOT NULL, -- the mesh's name inside a zip of several, else empty
    shape BLOB NOT NULL,
    first_up TEXT NOT NULL,
    warnings TEXT NOT NULL, -- a JSON array
    companions BLOB NOT NULL, -- the paths of its materials and textures, each ended by a zero byte
    stamp BLOB NOT NULL, -- a hash of the sizes and times of all these files
    UNIQUE (path, member)
) STRICT;

CREATE INDEX files_by_shape ON files (shape);
