-- A higher priority runs first, so that live archiving never waits behind an import.
ALTER TABLE jobs ADD COLUMN priority BIGINT NOT NULL DEFAULT 0;
CREATE INDEX jobs_by_priority ON jobs (priority DESC, run_at, id) WHERE NOT given_up;

-- It had already ended when it was stored, so its archiving is not urgent.
ALTER TABLE conversations ADD COLUMN from_history BOOLEAN NOT NULL DEFAULT FALSE;
-- FALSE for a team's history, which may be summarised but is never read for personal facts.
ALTER TABLE conversations ADD COLUMN draws_facts BOOLEAN NOT NULL DEFAULT TRUE;
-- History arrives in any order, so ids do not say which conversation came first.
CREATE INDEX conversations_by_start ON conversations (channel_id, thread, started_at, id);

-- Learned and imported conversations are not among a person's recent ones.
ALTER TABLE speakers ADD COLUMN imported BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX live_speakers ON speakers (person_id, conversation_id) WHERE NOT imported;

-- Only an export file has described it, so its visibility is a guess until the platform reports it.
ALTER TABLE channels ADD COLUMN unconfirmed BOOLEAN NOT NULL DEFAULT FALSE;
-- What a project's chat was imported from, so that it is found again after a rename.
ALTER TABLE channels ADD COLUMN imported_from TEXT;
CREATE UNIQUE INDEX channels_by_import ON channels (space_id, imported_from);
