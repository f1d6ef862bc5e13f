-- Facts, summaries and notes. As with messages, a change of words is a delete and an insert,
-- but for a note's title.
CREATE TABLE memories (
    id              BIGSERIAL PRIMARY KEY,
    kind            TEXT NOT NULL,
    channel_id      BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    reach           TEXT NOT NULL,
    person_id       BIGINT REFERENCES people,
    conversation_id BIGINT REFERENCES conversations ON DELETE CASCADE,
    title           TEXT NOT NULL,
    text            TEXT NOT NULL,
    change          TEXT NOT NULL,
    own_words       BOOLEAN NOT NULL,
    for_everyone    BOOLEAN NOT NULL,
    link            TEXT NOT NULL,
    stated_at       DOUBLE PRECISION NOT NULL
);
CREATE INDEX memories_by_person ON memories (person_id, kind);
CREATE INDEX memories_by_channel ON memories (channel_id, kind);
CREATE INDEX memories_by_time ON memories (stated_at);
CREATE UNIQUE INDEX memories_by_conversation ON memories (conversation_id);
CREATE INDEX summaries_by_reach ON memories (channel_id, reach, id) WHERE kind = 'summary';

CREATE TABLE keywords (
    memory_id BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    word      TEXT NOT NULL,
    weight    BIGINT NOT NULL,
    head      TEXT NOT NULL, -- the word's first term, by which a message finds it
    PRIMARY KEY (memory_id, word)
);
CREATE INDEX keywords_by_head ON keywords (head);

CREATE TABLE shares (
    memory_id BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    space_id  BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    PRIMARY KEY (memory_id, space_id)
);
CREATE INDEX shares_by_space ON shares (space_id);

-- The posts that a fact or note came from, or that a reply echoed. They need not be stored.
CREATE TABLE sources (
    memory_id  BIGINT REFERENCES memories ON DELETE CASCADE,
    reply_id   BIGINT REFERENCES messages ON DELETE CASCADE,
    channel_id BIGINT NOT NULL,
    post_id    TEXT NOT NULL,
    author     TEXT NOT NULL, -- an identity, or empty for the bot
    read_at    DOUBLE PRECISION NOT NULL
);
CREATE INDEX sources_by_memory ON sources (memory_id);
CREATE INDEX sources_by_reply ON sources (reply_id);
CREATE INDEX sources_by_post ON sources (channel_id, post_id);
CREATE INDEX sources_by_author ON sources (author);

-- What each reply's prompt held, beyond the history of its own conversation.
CREATE TABLE uses (
    reply_id BIGINT NOT NULL REFERENCES messages ON DELETE CASCADE,
    kind     TEXT NOT NULL,
    item_id  BIGINT NOT NULL,
    score    DOUBLE PRECISION,
    keyword  TEXT NOT NULL,
    left_out BOOLEAN NOT NULL,
    PRIMARY KEY (reply_id, kind, item_id)
);
CREATE INDEX uses_by_item ON uses (kind, item_id);

-- Every deleted message and memory, in order, so that each process's index can catch up.
CREATE TABLE removals (
    id         BIGSERIAL PRIMARY KEY,
    kind       TEXT NOT NULL,
    item_id    BIGINT NOT NULL,
    channel_id BIGINT NOT NULL
);
