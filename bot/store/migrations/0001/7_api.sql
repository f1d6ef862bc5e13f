CREATE TABLE api_tokens (
    id         BIGSERIAL PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE,
    space_id   BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    name       TEXT NOT NULL UNIQUE,
    read_only  BOOLEAN NOT NULL,
    created_at DOUBLE PRECISION NOT NULL
);
CREATE INDEX api_tokens_by_space ON api_tokens (space_id);

-- What chatmemory clients send with a key. No search or prompt reads this table.
CREATE TABLE sealed_rows (
    id         BIGSERIAL PRIMARY KEY,
    person_id  BIGINT NOT NULL REFERENCES people ON DELETE CASCADE,
    channel_id BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    kind       TEXT NOT NULL,
    name       TEXT NOT NULL, -- a message's id, or an archive's day
    written_at DOUBLE PRECISION NOT NULL,
    box        BYTEA NOT NULL,
    UNIQUE (channel_id, kind, name)
);
CREATE INDEX sealed_rows_by_person ON sealed_rows (person_id);

-- Chatmemory tells null from empty, and 28 from "28". These mark the texts that are not strings.
CREATE TABLE null_messages (id BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE);
CREATE TABLE json_facts (id BIGINT PRIMARY KEY REFERENCES memories ON DELETE CASCADE);
