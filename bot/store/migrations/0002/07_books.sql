-- What each lorebook was last imported from, which tells two books of one name apart.
CREATE TABLE book_origins (
    space_id BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    book     TEXT NOT NULL,
    origin   TEXT NOT NULL,
    PRIMARY KEY (space_id, book)
);
