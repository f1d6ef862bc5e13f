-- Rows that are forgotten, but too many to delete in one transaction. Every filter skips them.
CREATE TABLE pending_deletions (
    table_name TEXT NOT NULL, -- 'memories' or 'messages'
    item_id    BIGINT NOT NULL,
    PRIMARY KEY (table_name, item_id)
);

CREATE INDEX restating_sources ON sources (reply_id, read_at) WHERE restates;

-- How far `removals` had come at some times, which tells the age of its entries.
CREATE TABLE removal_marks (
    position  BIGINT PRIMARY KEY,
    marked_at DOUBLE PRECISION NOT NULL
);
