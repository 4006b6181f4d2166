ALTER TABLE visits ADD COLUMN day TEXT;

UPDATE visits SET day = date(at, 'localtime');

CREATE TABLE camp_log (
    number INTEGER PRIMARY KEY, camp TEXT NOT NULL REFERENCES camps (id),
    operator TEXT NOT NULL, day TEXT NOT NULL, closing TEXT
);

CREATE TABLE persons (
    number INTEGER PRIMARY KEY, patient TEXT NOT NULL REFERENCES patients (id), person TEXT NOT NULL
);

CREATE INDEX persons_by_patient ON persons (patient);

CREATE INDEX persons_by_details ON persons (person);

-- Labels need numbers that survive a VACUUM, to be retired by.
ALTER TABLE labels RENAME TO unnumbered_labels;

CREATE TABLE labels (
    number INTEGER PRIMARY KEY, patient TEXT NOT NULL REFERENCES patients (id),
    camp TEXT REFERENCES camps (id), text TEXT NOT NULL, lookup TEXT NOT NULL
);

INSERT INTO labels SELECT rowid, * FROM unnumbered_labels;

DROP TABLE unnumbered_labels;

CREATE INDEX labels_by_lookup ON labels (lookup, camp);

CREATE INDEX labels_by_patient ON labels (patient, camp);

CREATE INDEX labels_by_camp ON labels (camp) WHERE camp IS NOT NULL;

CREATE TABLE retired_labels (
    label INTEGER PRIMARY KEY REFERENCES labels (number), patient TEXT NOT NULL, camp TEXT,
    text TEXT NOT NULL, lookup TEXT NOT NULL
);

CREATE VIEW current_labels AS
SELECT * FROM labels WHERE number NOT IN (SELECT label FROM retired_labels);

CREATE TABLE consents (
    number INTEGER PRIMARY KEY, visit TEXT NOT NULL REFERENCES visits (id), consent TEXT NOT NULL
);

CREATE INDEX consents_by_visit ON consents (visit);

CREATE TABLE withdrawals (
    photograph INTEGER PRIMARY KEY REFERENCES photographs (number), visit TEXT NOT NULL,
    eye TEXT NOT NULL, sha256 TEXT, why TEXT NOT NULL, operator TEXT NOT NULL
);

CREATE VIEW current_photographs AS
SELECT * FROM photographs WHERE number NOT IN (SELECT photograph FROM withdrawals);

CREATE TABLE slips (
    visit TEXT NOT NULL REFERENCES visits (id), serial INTEGER NOT NULL, language TEXT NOT NULL,
    printed INTEGER NOT NULL, operator TEXT NOT NULL
);

CREATE INDEX slips_by_visit ON slips (visit);

CREATE TABLE voided_slips (
    visit TEXT NOT NULL REFERENCES visits (id), serial INTEGER NOT NULL, why TEXT NOT NULL,
    PRIMARY KEY (visit, serial)
);

CREATE TABLE departures (
    visit TEXT NOT NULL REFERENCES visits (id), note TEXT NOT NULL, operator TEXT NOT NULL
);

CREATE TABLE follow_ups (
    visit TEXT NOT NULL REFERENCES visits (id), outcome TEXT NOT NULL, note TEXT NOT NULL,
    day TEXT NOT NULL
);

-- The tables from here on stand for no event, and stay on the device.
CREATE TABLE search_terms (
    term TEXT NOT NULL, patient TEXT NOT NULL REFERENCES patients (id), PRIMARY KEY (term, patient)
) WITHOUT ROWID;

CREATE INDEX search_terms_by_patient ON search_terms (patient);

CREATE TABLE arrivals (
    number INTEGER PRIMARY KEY, camp TEXT NOT NULL REFERENCES camps (id), source TEXT NOT NULL,
    name TEXT NOT NULL, fingerprint TEXT NOT NULL, sha256 TEXT NOT NULL, claim TEXT NOT NULL,
    findings TEXT, error TEXT, bundle TEXT NOT NULL, fate TEXT NOT NULL, note TEXT NOT NULL
);

CREATE INDEX arrivals_by_fingerprint ON arrivals (fingerprint);

CREATE INDEX arrivals_by_content ON arrivals (sha256);

CREATE INDEX arrivals_held ON arrivals (camp) WHERE fate = 'held';

CREATE TABLE standings (
    number INTEGER PRIMARY KEY, visit TEXT NOT NULL UNIQUE, camp TEXT NOT NULL, day TEXT NOT NULL,
    stage TEXT NOT NULL DEFAULT 'photographs', outcome TEXT NOT NULL DEFAULT 'retake',
    ungradable INTEGER NOT NULL DEFAULT 0, follow_up TEXT, undelivered INTEGER NOT NULL DEFAULT 0
);

INSERT INTO standings
SELECT v.number, v.id, v.camp, v.day, 'told', d.outcome,
    EXISTS (SELECT 1 FROM json_each(d.reasons) WHERE json_extract(value, '$.code') = 'ungradable'),
    NULL,
    (
        SELECT count(*) FROM events e JOIN outbox o ON o.event = e.id
        WHERE e.visit = v.id AND o.delivered_at IS NULL
    )
FROM visits v JOIN decisions d ON d.number = (SELECT max(number) FROM decisions WHERE visit = v.id);

CREATE INDEX standings_by_camp ON standings (camp);

CREATE INDEX standings_by_stage ON standings (camp, stage, outcome, ungradable, day);

CREATE INDEX standings_undelivered ON standings (undelivered) WHERE undelivered > 0;

CREATE TRIGGER visit_stands AFTER INSERT ON visits BEGIN
    INSERT INTO standings (number, visit, camp, day) VALUES (new.number, new.id, new.camp, new.day);
END;

CREATE TRIGGER event_queued AFTER INSERT ON outbox BEGIN
    UPDATE standings SET undelivered = undelivered + (new.delivered_at IS NULL)
    WHERE visit = (SELECT visit FROM events WHERE id = new.event);
END;

CREATE TRIGGER event_delivered AFTER UPDATE ON outbox BEGIN
    UPDATE standings
    SET undelivered = undelivered + (new.delivered_at IS NULL) - (old.delivered_at IS NULL)
    WHERE visit = (SELECT visit FROM events WHERE id = new.event);
END;
