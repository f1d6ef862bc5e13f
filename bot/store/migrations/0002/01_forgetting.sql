-- Stored and shown, but kept out of prompts, searches and summaries. Each row holds one message
-- or memory until the root, which is the message that the person was shown, is released.
CREATE TABLE set_aside (
    message_id BIGINT REFERENCES messages ON DELETE CASCADE,
    memory_id  BIGINT REFERENCES memories ON DELETE CASCADE,
    root_id    BIGINT NOT NULL REFERENCES messages ON DELETE CASCADE,
    person_id  BIGINT NOT NULL REFERENCES people,
    group_id   BIGINT NOT NULL, -- shared by all that one act of forgetting set aside
    words      TEXT NOT NULL, -- checksums of the forgotten words
    after_id   BIGINT NOT NULL -- the newest message at the time; no later reply has read this item
);
CREATE INDEX set_aside_by_message ON set_aside (message_id);
CREATE INDEX set_aside_by_memory ON set_aside (memory_id);
CREATE INDEX set_aside_by_root ON set_aside (root_id);
CREATE INDEX set_aside_by_person ON set_aside (person_id);

-- Checksums of the sentences or words that came from the post. Empty means all of the item.
ALTER TABLE sources ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
-- The post only says a fact again, so the fact does not go with it.
ALTER TABLE sources ADD COLUMN restates BOOLEAN NOT NULL DEFAULT FALSE;
-- Checksums of the words that a note shares with the post. NULL if that is not known.
ALTER TABLE sources ADD COLUMN shared_words TEXT;

-- From here on, edits and cuts change a message's or a note's text in place, and `removals` logs
-- every item that was deleted, changed, set aside or released.
CREATE TABLE edits (
    message_id  BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    unread      BOOLEAN NOT NULL, -- its facts have yet to be extracted again
    kept_to_dms BOOLEAN NOT NULL -- a fact from it was limited to DMs, so its new facts are too
);

ALTER TABLE people ADD COLUMN erased_at DOUBLE PRECISION;
UPDATE people SET erased_at = forgot_at WHERE name = '';

-- The start of an earlier pause was not recorded. It came after the person's last stored message.
ALTER TABLE people ADD COLUMN paused_at DOUBLE PRECISION NOT NULL DEFAULT 0;
UPDATE people
SET paused_at = COALESCE((SELECT MAX(sent_at) FROM messages WHERE person_id = people.id), 0)
WHERE paused;
CREATE TABLE pauses (
    person_id  BIGINT NOT NULL REFERENCES people ON DELETE CASCADE,
    started_at DOUBLE PRECISION NOT NULL,
    ended_at   DOUBLE PRECISION NOT NULL
);
CREATE INDEX pauses_by_person ON pauses (person_id);

-- Somebody removed its summary, so archiving does not write another.
ALTER TABLE conversations ADD COLUMN summary_dismissed BOOLEAN NOT NULL DEFAULT FALSE;

-- Who may share with everyone: '' for any member, 'admins', or a role's id.
ALTER TABLE spaces ADD COLUMN sharing TEXT NOT NULL DEFAULT '';

-- Only admins, and members with a role that the host denies, have a row.
CREATE TABLE members (
    space_id    BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    person_id   BIGINT NOT NULL REFERENCES people ON DELETE CASCADE,
    admin       BOOLEAN NOT NULL,
    denied_role TEXT NOT NULL,
    PRIMARY KEY (space_id, person_id)
);
CREATE INDEX members_by_person ON members (person_id);
