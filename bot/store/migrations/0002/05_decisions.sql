-- A decision is a row of `memories`, whose title is its topic and whose text is its outcome.
CREATE TABLE decisions (
    memory_id       BIGINT PRIMARY KEY REFERENCES memories ON DELETE CASCADE,
    conversation_id BIGINT NOT NULL,
    -- Shared with the decision that it replaces. It is the first one's id, and outlives that one,
    -- so that withdrawing a decision does not separate those before and after it.
    series_id       BIGINT NOT NULL,
    said_by         TEXT NOT NULL,
    owner           TEXT NOT NULL,
    due             TEXT NOT NULL, -- YYYY-MM-DD, or empty
    reverses        BOOLEAN NOT NULL
);
CREATE INDEX decisions_by_series ON decisions (series_id);
CREATE INDEX decisions_by_conversation ON decisions (conversation_id);

CREATE TABLE decision_terms (
    memory_id BIGINT NOT NULL REFERENCES memories ON DELETE CASCADE,
    term      TEXT NOT NULL,
    PRIMARY KEY (memory_id, term)
);
CREATE INDEX decision_terms_by_term ON decision_terms (term);

-- The sources of decisions that somebody removed, so that archiving does not note them again.
CREATE TABLE dismissed_sources (
    message_id BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE
);

-- The order in which conversations are read for facts.
CREATE INDEX conversations_to_mine ON conversations (from_history, started_at, id)
WHERE archiving = 'due' AND draws_facts AND NOT story;
