-- With `reach` in it, public messages are counted over time without reading their rows.
CREATE INDEX messages_by_channel_and_time ON messages (channel_id, sent_at, id, reach);

-- What is known of a channel's past. A channel with no row has always had the default mode.
CREATE TABLE channel_history (
    channel_id   BIGINT PRIMARY KEY REFERENCES channels ON DELETE CASCADE,
    mode_since   DOUBLE PRECISION DEFAULT 0, -- NULL until the first connection after an upgrade
    stored_since DOUBLE PRECISION, -- NULL unless all of its messages are being stored
    answered_to  DOUBLE PRECISION NOT NULL DEFAULT 0, -- nothing earlier gets a late reply
    skips_apps   BOOLEAN NOT NULL DEFAULT FALSE, -- set to listen before apps' posts were stored
    past_reach   TEXT, -- the narrowest that it is known to have had,
    past_until   DOUBLE PRECISION -- and when it last widened
);

-- Earlier versions kept no such times, so these are the nearest that the messages show.
INSERT INTO channel_history (channel_id, mode_since, skips_apps, stored_since, past_reach, past_until)
SELECT c.id, NULL, c.mode = 'listen',
    (SELECT MIN(m.sent_at) FROM messages m
     WHERE m.channel_id = c.id AND c.mode IN ('listen', 'everything', 'story') AND NOT c.unannounced
     AND m.person_id IS NOT NULL AND (m.answered_by IS NULL OR c.mode <> 'listen')),
    (SELECT 'private' FROM messages m WHERE m.channel_id = c.id AND m.reach = 'private' LIMIT 1),
    (SELECT MAX(m.sent_at) + 1 FROM messages m WHERE m.channel_id = c.id AND m.reach = 'private')
FROM channels c;

-- A pass over a period of a channel on its platform: first the channel itself, then each thread.
CREATE TABLE history_reads (
    id           BIGSERIAL PRIMARY KEY,
    channel_id   BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    purpose      TEXT NOT NULL,
    state        TEXT NOT NULL DEFAULT 'running',
    start_at     DOUBLE PRECISION NOT NULL,
    end_at       DOUBLE PRECISION NOT NULL,
    reached_at   DOUBLE PRECISION NOT NULL, -- how far back the channel itself has been read
    due_at       DOUBLE PRECISION NOT NULL,
    thread       TEXT NOT NULL DEFAULT '',
    next_page    TEXT NOT NULL DEFAULT '',
    summarise    BOOLEAN NOT NULL DEFAULT FALSE,
    announced    BOOLEAN NOT NULL DEFAULT FALSE,
    added        BIGINT NOT NULL DEFAULT 0,
    threads_read BIGINT NOT NULL DEFAULT 0,
    failures     BIGINT NOT NULL DEFAULT 0,
    error        TEXT NOT NULL DEFAULT '',
    UNIQUE (channel_id, purpose)
);
CREATE INDEX history_reads_by_time ON history_reads (due_at) WHERE state = 'running';

-- The threads that a pass has yet to finish.
CREATE TABLE history_threads (
    read_id BIGINT NOT NULL REFERENCES history_reads ON DELETE CASCADE,
    thread  TEXT NOT NULL,
    PRIMARY KEY (read_id, thread)
);

-- The platform's time for the edit that a stored message reflects.
CREATE TABLE edit_times (
    message_id BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    edited_at  DOUBLE PRECISION NOT NULL
);
