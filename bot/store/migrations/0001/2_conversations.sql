CREATE TABLE conversations (
    id         BIGSERIAL PRIMARY KEY,
    channel_id BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    thread     TEXT NOT NULL,
    reach      TEXT NOT NULL,
    story      BOOLEAN NOT NULL,
    started_at DOUBLE PRECISION NOT NULL,
    idle_at    DOUBLE PRECISION NOT NULL,
    ending     TEXT, -- NULL while it is open
    archiving  TEXT NOT NULL DEFAULT 'due', -- 'due', 'done', or 'never' for bare history
    mined_to   BIGINT NOT NULL DEFAULT 0, -- the last message that was read for facts
    size       BIGINT NOT NULL DEFAULT 0,
    turns      BIGINT NOT NULL DEFAULT 0,
    examples   TEXT -- a JSON list, kept apart from messages so that nothing can mine it
);
CREATE UNIQUE INDEX open_conversations ON conversations (channel_id, thread) WHERE ending IS NULL;
CREATE INDEX conversations_by_deadline ON conversations (idle_at) WHERE ending IS NULL;
CREATE INDEX conversations_by_place ON conversations (channel_id, thread, id);

CREATE TABLE speakers (
    person_id       BIGINT NOT NULL REFERENCES people,
    conversation_id BIGINT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    PRIMARY KEY (person_id, conversation_id)
);
CREATE INDEX speakers_by_conversation ON speakers (conversation_id);

-- Threads in which the bot has been addressed. The partner is empty once others have joined.
CREATE TABLE threads (
    channel_id BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    thread     TEXT NOT NULL,
    partner    TEXT NOT NULL,
    PRIMARY KEY (channel_id, thread)
);

-- A message's text never changes: an edit deletes the row and inserts another.
CREATE TABLE messages (
    id              BIGSERIAL PRIMARY KEY,
    conversation_id BIGINT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    channel_id      BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    reach           TEXT NOT NULL,
    post_id         TEXT NOT NULL,
    person_id       BIGINT REFERENCES people, -- NULL for the bot
    author          TEXT NOT NULL,
    text            TEXT NOT NULL,
    sent_at         DOUBLE PRECISION NOT NULL,
    link            TEXT NOT NULL,
    replies_to      TEXT NOT NULL,
    position        BIGINT, -- in the history; NULL while it waits for its turn
    answered_by     BIGINT,
    cost            DOUBLE PRECISION NOT NULL DEFAULT 0,
    UNIQUE (channel_id, post_id)
);
CREATE INDEX messages_by_conversation ON messages (conversation_id, position);
CREATE INDEX messages_by_person ON messages (person_id);
CREATE INDEX messages_by_channel ON messages (channel_id, id);
CREATE INDEX messages_by_reach ON messages (channel_id, reach, id);
CREATE INDEX messages_by_time ON messages (sent_at);

-- The further posts of a reply that had to be split.
CREATE TABLE reply_parts (
    channel_id BIGINT NOT NULL,
    post_id    TEXT NOT NULL,
    message_id BIGINT NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (channel_id, post_id)
);
CREATE INDEX reply_parts_by_message ON reply_parts (message_id);

-- Forgotten and off-the-record posts, so that reading the platform does not bring them back.
CREATE TABLE unkept_posts (
    channel_id BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    post_id    TEXT NOT NULL,
    PRIMARY KEY (channel_id, post_id)
);
