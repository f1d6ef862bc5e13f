-- Vectors from the optional embedder, a byte to a dimension. Each goes with what it stands for.
CREATE TABLE message_vectors (
    id     BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    model  TEXT NOT NULL,
    vector BYTEA NOT NULL
);
CREATE INDEX message_vectors_by_model ON message_vectors (model, id);

CREATE TABLE memory_vectors (
    id     BIGINT PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    model  TEXT NOT NULL,
    vector BYTEA NOT NULL
);
CREATE INDEX memory_vectors_by_model ON memory_vectors (model, id);
