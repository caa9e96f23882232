-- Format version 4: files that are out of reach, labels that outlive a re-saved file, and a record
-- of whether the shown labels have caught up with the corrections.

-- 1 while the file is out of reach, as on a disk that is not mounted.
ALTER TABLE files ADD COLUMN missing INTEGER NOT NULL DEFAULT 0;

-- 0 if the file's last run was told not to learn from the corrections.
ALTER TABLE files ADD COLUMN learns INTEGER NOT NULL DEFAULT 1;

-- The signature of the whole file, with all that is left out of its object. It is empty where
-- nothing is left out, and null until the file is read again. Leaving something out always warns.
ALTER TABLE files ADD COLUMN whole_signature BLOB;
UPDATE files SET whole_signature = x'' WHERE warnings = '[]';

-- The mount points above the catalog's files. Some systems remove the folder when its disk is
-- unplugged, which would otherwise look like a deleted folder.
CREATE TABLE volumes (
    path BLOB NOT NULL UNIQUE
) STRICT;

-- The shape that took this label over when its file was saved again. Only that one is an example.
ALTER TABLE labels ADD COLUMN successor BLOB;
CREATE INDEX labels_by_successor ON labels (successor);

-- Where labelled shapes used to be. The triggers on `files` keep it, whoever changes that table.
CREATE TABLE former_files (
    path BLOB NOT NULL,
    member TEXT NOT NULL,
    shape BLOB NOT NULL,
    measures BLOB, -- as in `files`
    compared_with BLOB, -- the last shape at this path that was found to look different
    UNIQUE (path, member, shape)
) STRICT;

CREATE INDEX former_files_by_shape ON former_files (shape);

-- One row. Its numbers are random, so that no other catalog and no earlier state shares them.
CREATE TABLE state (
    revision INTEGER NOT NULL, -- changes with every file and label
    corrections INTEGER NOT NULL, -- changes with every label, and with the views of a labelled shape
    taught INTEGER NOT NULL -- the value of `corrections` that the labels in `files` reflect
) STRICT;

INSERT INTO state VALUES (random(), random(), 0);
UPDATE state SET taught = corrections;

CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    UPDATE state SET revision = random();
    DELETE FROM former_files WHERE (path, member, shape) = (new.path, new.member, new.shape);
END;

CREATE TRIGGER file_changed AFTER UPDATE ON files BEGIN
    UPDATE state SET revision = random();
    DELETE FROM former_files WHERE (path, member, shape) = (new.path, new.member, new.shape);
    INSERT INTO former_files (path, member, shape, measures)
    SELECT old.path, old.member, old.shape, old.measures FROM labels
    WHERE shape = old.shape AND label IS NOT NULL AND old.shape != new.shape ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
    UPDATE state SET revision = random();
    INSERT INTO former_files (path, member, shape, measures)
    SELECT old.path, old.member, old.shape, old.measures FROM labels
    WHERE shape = old.shape AND label IS NOT NULL ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER label_added AFTER INSERT ON labels BEGIN
    UPDATE state SET revision = random(), corrections = random();
END;

CREATE TRIGGER label_changed AFTER UPDATE ON labels BEGIN
    UPDATE state SET revision = random(), corrections = random();
END;

CREATE TRIGGER example_seen AFTER INSERT ON results
WHEN EXISTS (SELECT 1 FROM labels WHERE shape = new.shape AND label IS NOT NULL) BEGIN
    UPDATE state SET corrections = random();
END;
