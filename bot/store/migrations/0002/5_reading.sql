CREATE INDEX messages_by_channel_and_time ON messages (channel_id, sent_at, id);
