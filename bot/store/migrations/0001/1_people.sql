-- Times are seconds since 1970, UTC. Ids only grow and are never used twice.

CREATE TABLE people (
    id           BIGSERIAL PRIMARY KEY,
    name         TEXT NOT NULL,
    zone         TEXT NOT NULL DEFAULT '',
    profile_zone TEXT NOT NULL DEFAULT '',
    assist       BOOLEAN NOT NULL DEFAULT TRUE,
    paused       BOOLEAN NOT NULL DEFAULT FALSE,
    informed     BOOLEAN NOT NULL DEFAULT FALSE,
    forgot_at    DOUBLE PRECISION -- tells each process to let go of what it holds of them
);

-- An identity is "platform:key".
CREATE TABLE identities (
    identity  TEXT PRIMARY KEY,
    person_id BIGINT NOT NULL REFERENCES people ON DELETE CASCADE
);
CREATE INDEX identities_by_person ON identities (person_id);

CREATE TABLE link_codes (
    person_id  BIGINT PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    digest     TEXT NOT NULL UNIQUE,
    expires_at DOUBLE PRECISION NOT NULL
);

CREATE TABLE link_tries (
    person_id BIGINT NOT NULL REFERENCES people ON DELETE CASCADE,
    tried_at  DOUBLE PRECISION NOT NULL
);
CREATE INDEX link_tries_by_person ON link_tries (person_id);

CREATE TABLE spaces (
    id             BIGSERIAL PRIMARY KEY,
    platform       TEXT NOT NULL,
    key            TEXT NOT NULL,
    name           TEXT NOT NULL,
    persona        TEXT NOT NULL DEFAULT '',
    model          TEXT NOT NULL DEFAULT '',
    zone           TEXT NOT NULL DEFAULT '',
    member_role    TEXT NOT NULL DEFAULT '',
    chips_revision BIGINT NOT NULL DEFAULT 0, -- tells each process when to rebuild its matcher
    UNIQUE (platform, key)
);

CREATE TABLE channels (
    id           BIGSERIAL PRIMARY KEY,
    space_id     BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    key          TEXT NOT NULL,
    name         TEXT NOT NULL,
    visibility   TEXT NOT NULL,
    guests       BOOLEAN NOT NULL,
    parent_id    BIGINT REFERENCES channels ON DELETE CASCADE,
    owner_id     BIGINT REFERENCES people,
    mode         TEXT NOT NULL DEFAULT 'mentions',
    idle_seconds BIGINT,
    persona      TEXT NOT NULL DEFAULT '',
    flat         BOOLEAN NOT NULL DEFAULT FALSE,
    unannounced  BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (space_id, key)
);
CREATE INDEX channels_by_owner ON channels (owner_id);
CREATE INDEX channels_by_parent ON channels (parent_id);
CREATE INDEX channels_by_visibility ON channels (space_id, visibility);

CREATE TABLE personas (
    space_id     BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    name         TEXT NOT NULL,
    instructions TEXT NOT NULL,
    examples     TEXT NOT NULL, -- a JSON list
    PRIMARY KEY (space_id, name)
);
