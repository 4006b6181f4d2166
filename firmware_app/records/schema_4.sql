-- The last revision of each earlier epoch, as it was in the backup that was restored.
CREATE TABLE epoch_ends (revision INTEGER PRIMARY KEY);
