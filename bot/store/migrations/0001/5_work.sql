CREATE TABLE jobs (
    id       BIGSERIAL PRIMARY KEY,
    kind     TEXT NOT NULL,
    subject  BIGINT NOT NULL,
    run_at   DOUBLE PRECISION NOT NULL, -- while it runs, the end of its lease
    claim    BIGINT NOT NULL DEFAULT 0, -- only the latest claim may finish it
    failures BIGINT NOT NULL DEFAULT 0,
    error    TEXT NOT NULL DEFAULT '',
    given_up BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (kind, subject)
);
CREATE INDEX jobs_by_time ON jobs (run_at) WHERE NOT given_up;

-- Each request is added to three payers: 'all', 'space:ID' and 'person:ID'.
CREATE TABLE spending (
    payer              TEXT NOT NULL,
    day                TEXT NOT NULL,
    model              TEXT NOT NULL,
    requests           BIGINT NOT NULL,
    input_tokens       BIGINT NOT NULL,
    output_tokens      BIGINT NOT NULL,
    cache_read_tokens  BIGINT NOT NULL,
    cache_write_tokens BIGINT NOT NULL,
    cost               DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (payer, day, model)
);

-- One row, which the health check rewrites to learn whether the database can be written.
CREATE TABLE probes (
    id         BIGINT PRIMARY KEY,
    written_at DOUBLE PRECISION NOT NULL
);
