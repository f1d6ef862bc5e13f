CREATE TABLE chips (
    id          BIGSERIAL PRIMARY KEY,
    space_id    BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    version     BIGINT NOT NULL DEFAULT 1, -- tells each process which chips to read again
    name        TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    keywords    TEXT NOT NULL, -- a JSON list
    secondary   TEXT NOT NULL, -- a JSON list
    logic       TEXT NOT NULL,
    channels    TEXT NOT NULL, -- a JSON list of channel keys; empty for all
    ignore_case BOOLEAN NOT NULL,
    always_on   BOOLEAN NOT NULL,
    disabled    BOOLEAN NOT NULL,
    is_global   BOOLEAN NOT NULL,
    sort_order  BIGINT NOT NULL,
    priority    BIGINT,
    book        TEXT NOT NULL, -- empty for a chip made by hand
    entry       TEXT NOT NULL,
    content     TEXT NOT NULL,
    UNIQUE (space_id, folded_name)
);
CREATE INDEX chips_by_space ON chips (space_id, id, version);
CREATE INDEX global_chips ON chips (id, version) WHERE is_global;

-- An import gathers here in short transactions, and then enters `chips` in one.
CREATE TABLE staged_chips (
    space_id    BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    place       BIGINT NOT NULL,
    id          BIGINT NOT NULL, -- the chip that it replaces, or 0
    name        TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    keywords    TEXT NOT NULL,
    secondary   TEXT NOT NULL,
    logic       TEXT NOT NULL,
    channels    TEXT NOT NULL,
    ignore_case BOOLEAN NOT NULL,
    always_on   BOOLEAN NOT NULL,
    disabled    BOOLEAN NOT NULL,
    is_global   BOOLEAN NOT NULL,
    sort_order  BIGINT NOT NULL,
    priority    BIGINT,
    book        TEXT NOT NULL,
    entry       TEXT NOT NULL,
    content     TEXT NOT NULL,
    PRIMARY KEY (space_id, place)
);

CREATE TABLE chip_counts (
    chip_id BIGINT PRIMARY KEY REFERENCES chips ON DELETE CASCADE,
    times   BIGINT NOT NULL
);

-- In the order of first firing.
CREATE TABLE active_chips (
    id          BIGSERIAL PRIMARY KEY,
    channel_id  BIGINT NOT NULL REFERENCES channels ON DELETE CASCADE,
    thread      TEXT NOT NULL,
    chip_id     BIGINT NOT NULL REFERENCES chips ON DELETE CASCADE,
    keyword     TEXT NOT NULL,
    fired_at    DOUBLE PRECISION NOT NULL,
    waits_until DOUBLE PRECISION, -- NULL while an open conversation holds it
    UNIQUE (channel_id, thread, chip_id)
);
CREATE INDEX active_chips_by_chip ON active_chips (chip_id);
