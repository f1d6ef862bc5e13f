-- A document is cut into passages, which are rows of `memories` with its name as their title.
-- The first passage stands for the whole, and gives it its id.
CREATE TABLE documents (
    id          BIGINT PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    folded_name TEXT NOT NULL,
    passages    BIGINT NOT NULL,
    characters  BIGINT NOT NULL,
    -- The message that carried it, which need not be stored. These are empty if none did.
    post_id     TEXT NOT NULL,
    thread      TEXT NOT NULL,
    poster      TEXT NOT NULL, -- an identity
    posted_at   DOUBLE PRECISION
);
CREATE INDEX documents_by_name ON documents (folded_name);
CREATE INDEX documents_by_post ON documents (post_id);

CREATE TABLE passages (
    memory_id   BIGINT PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    document_id BIGINT NOT NULL REFERENCES documents ON DELETE CASCADE,
    label       TEXT NOT NULL -- such as "page 14" or a heading; it may be empty
);
CREATE INDEX passages_by_document ON passages (document_id);
CREATE INDEX passages_by_reach ON memories (channel_id, reach, id) WHERE kind = 'passage';
