-- A reply that is being posted, by the last message that it answers. It holds ids, never text.
CREATE TABLE pending_replies (
    message_id   BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    asked        TEXT NOT NULL,
    uses         TEXT NOT NULL,
    log_position BIGINT NOT NULL,
    origins      TEXT NOT NULL,
    started_at   DOUBLE PRECISION NOT NULL
);
