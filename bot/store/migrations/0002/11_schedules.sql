-- Reminders and digests. One that is waiting has a job, of its own kind, for its next sending.
CREATE TABLE schedules (
    id           BIGSERIAL PRIMARY KEY,
    kind         TEXT NOT NULL, -- 'reminder' or 'digest'
    person_id    BIGINT NOT NULL REFERENCES people,
    member       TEXT NOT NULL, -- the owner's key on this platform
    space_id     BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    channel_id   BIGINT REFERENCES channels ON DELETE SET NULL,
    thread       TEXT NOT NULL,
    reach        TEXT NOT NULL,
    text         TEXT NOT NULL, -- a reminder's words, or the name of what a digest covers
    link         TEXT NOT NULL,
    covers       TEXT NOT NULL, -- a digest's channel, by its key; 'all'; or '' for its own
    covered_to   DOUBLE PRECISION NOT NULL, -- where the next digest starts
    zone         TEXT NOT NULL,
    rule         TEXT NOT NULL, -- an RRULE, or '' for once
    next_at      TEXT NOT NULL, -- ISO 8601. It has no offset if it follows the zone's clocks
    due_at       DOUBLE PRECISION NOT NULL, -- the same moment, unless it was snoozed
    state        TEXT NOT NULL, -- 'waiting', 'sent' or 'stopped'
    problem      TEXT NOT NULL,
    failures     BIGINT NOT NULL,
    attempt      TEXT NOT NULL, -- the key of a message that may have been sent
    changed_at   DOUBLE PRECISION NOT NULL -- when the attempt began, or the state last changed
);
CREATE INDEX schedules_by_person ON schedules (person_id);
CREATE INDEX schedules_by_space ON schedules (space_id, kind);
CREATE INDEX schedules_by_channel ON schedules (channel_id, kind);
CREATE INDEX schedules_ended ON schedules (changed_at) WHERE state <> 'waiting';

-- The posts that a schedule goes with. They need not be stored.
CREATE TABLE schedule_sources (
    schedule_id BIGINT NOT NULL REFERENCES schedules ON DELETE CASCADE,
    channel_id  BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    post_id     TEXT NOT NULL,
    fingerprint TEXT NOT NULL, -- checksums of the words that came from the post
    PRIMARY KEY (schedule_id, channel_id, post_id)
);
CREATE INDEX schedule_sources_by_post ON schedule_sources (channel_id, post_id);

-- What schedules have sent to a project's chats, which keep it as the bot's messages.
CREATE TABLE scheduled_messages (
    message_id  BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    schedule_id BIGINT REFERENCES schedules ON DELETE SET NULL,
    person_id   BIGINT REFERENCES people, -- whose words a reminder has; NULL for a digest
    shown       BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX scheduled_messages_by_schedule ON scheduled_messages (schedule_id);
CREATE INDEX scheduled_messages_by_person ON scheduled_messages (person_id);
CREATE INDEX scheduled_messages_unshown ON scheduled_messages (message_id) WHERE NOT shown;

CREATE INDEX jobs_by_kind_and_time ON jobs (kind, run_at);
