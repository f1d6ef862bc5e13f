-- The outside tools that an admin has turned on. A project's have no channel.
CREATE TABLE enabled_tools (
    space_id   BIGINT NOT NULL REFERENCES spaces ON DELETE CASCADE,
    channel_id BIGINT REFERENCES channels ON DELETE CASCADE,
    name       TEXT NOT NULL
);
CREATE INDEX enabled_tools_by_space ON enabled_tools (space_id);
CREATE INDEX enabled_tools_by_channel ON enabled_tools (channel_id);

-- What the model had seen when it wrote a reply. With no row, both are false.
CREATE TABLE reply_marks (
    reply_id       BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    public_only    BOOLEAN NOT NULL,
    outside_result BOOLEAN NOT NULL
);

-- A message whose call had to be allowed has several replies. `answered_by` names the last.
CREATE TABLE earlier_replies (
    message_id BIGINT NOT NULL REFERENCES messages ON DELETE CASCADE,
    reply_id   BIGINT NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (message_id, reply_id)
);
CREATE INDEX earlier_replies_by_reply ON earlier_replies (reply_id);
