CREATE TABLE chips (
    id          BIGSERIAL PRIMARY KEY,
    space_id    BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    name        TEXT NOT NULL,
    folded_name TEXT NOT NULL,
    content     TEXT NOT NULL,
    keywords    TEXT NOT NULL, -- a JSON list
    channels    TEXT NOT NULL, -- a JSON list of channel keys; empty for all
    ignore_case BOOLEAN NOT NULL,
    always_on   BOOLEAN NOT NULL,
    disabled    BOOLEAN NOT NULL,
    UNIQUE (space_id, folded_name)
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
