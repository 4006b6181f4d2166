-- `offered`: the centre may hold it. `mark`: the reply that confirmed it.
ALTER TABLE standings ADD COLUMN consented INTEGER NOT NULL DEFAULT 1;

ALTER TABLE standings ADD COLUMN offered INTEGER NOT NULL DEFAULT 0;

ALTER TABLE standings ADD COLUMN mark TEXT;

ALTER TABLE standings ADD COLUMN recall INTEGER NOT NULL DEFAULT 0;

ALTER TABLE standings ADD COLUMN graded TEXT;

UPDATE standings SET consented = 0 WHERE NOT json_extract(
    coalesce(
        (SELECT consent FROM consents WHERE visit = standings.visit ORDER BY number DESC),
        (SELECT consent FROM visits WHERE id = standings.visit)
    ),
    '$.remote_grading'
);

DROP INDEX standings_undelivered;

CREATE INDEX standings_to_send ON standings (number) WHERE undelivered > 0 AND consented + offered;

CREATE INDEX standings_to_recall ON standings (recall) WHERE recall;

CREATE INDEX events_opening_camps ON events (epoch, sequence) WHERE kind = 'camp_opened';

DROP TRIGGER visit_stands;

CREATE TRIGGER visit_stands AFTER INSERT ON visits BEGIN
    INSERT INTO standings (number, visit, camp, day, consented)
    VALUES (new.number, new.id, new.camp, new.day, json_extract(new.consent, '$.remote_grading'));
END;

CREATE TRIGGER consent_stands AFTER INSERT ON consents BEGIN
    UPDATE standings SET consented = json_extract(new.consent, '$.remote_grading')
    WHERE visit = new.visit;
END;

-- New details change every visit's dossier, and a refusal of research those that allowed it.
CREATE TRIGGER patient_changed AFTER INSERT ON events
WHEN new.patient IS NOT NULL
    AND (new.visit IS NULL OR new.kind IN ('visit_opened', 'consent_changed'))
BEGIN
    UPDATE outbox SET delivered_at = NULL WHERE delivered_at IS NOT NULL AND event IN (
        SELECT id FROM events WHERE patient = new.patient
        AND kind IN ('visit_opened', 'consent_changed')
        AND (new.visit IS NULL OR json_extract(body, '$.consent.research'))
    );
END;

ALTER TABLE follow_ups ADD COLUMN verdict_at TEXT;

CREATE TABLE erasures (patient TEXT PRIMARY KEY, operator TEXT NOT NULL, mark TEXT);

CREATE TABLE transfers (
    visit TEXT NOT NULL, original TEXT NOT NULL, kind TEXT NOT NULL, mark TEXT,
    lost INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (visit, original, kind)
) WITHOUT ROWID;

CREATE INDEX transfers_to_send ON transfers (visit) WHERE mark IS NULL;

CREATE TABLE unchecked_marks (mark TEXT PRIMARY KEY);

CREATE TABLE letters (id TEXT PRIMARY KEY, acknowledged INTEGER NOT NULL DEFAULT 0);

CREATE INDEX letters_to_acknowledge ON letters (id) WHERE NOT acknowledged;

CREATE TABLE verdicts (
    number INTEGER PRIMARY KEY, visit TEXT NOT NULL REFERENCES visits (id), verdict TEXT NOT NULL
);

CREATE INDEX verdicts_by_visit ON verdicts (visit);

CREATE TABLE briefings (patient TEXT PRIMARY KEY REFERENCES patients (id), earlier TEXT NOT NULL);
