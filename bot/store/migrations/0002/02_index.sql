-- The recall index. It is derived data: a block that is missing is built again from its rows.
-- A block covers the messages, or the summaries, with ids over after_id and up to until_id.
CREATE TABLE index_blocks (
    id         BIGSERIAL PRIMARY KEY,
    space_id   BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    channel_id BIGINT REFERENCES channels ON DELETE CASCADE, -- NULL for the space's public channels
    kind       TEXT NOT NULL,
    after_id   BIGINT NOT NULL,
    until_id   BIGINT NOT NULL,
    items      BIGINT NOT NULL,
    is_full    BOOLEAN NOT NULL,
    version    TEXT NOT NULL,
    reaches    TEXT NOT NULL, -- a JSON list
    channels   TEXT NOT NULL, -- a JSON list of ids
    data       BYTEA NOT NULL
);
CREATE INDEX index_blocks_by_space ON index_blocks (space_id, kind, until_id);
CREATE INDEX index_blocks_by_channel ON index_blocks (channel_id);
