-- Logins to the web interface that were logged out. A row can go once its cookie has expired.
CREATE TABLE ended_logins (
    login      TEXT PRIMARY KEY,
    expires_at DOUBLE PRECISION NOT NULL
);

-- Replies that were stopped, or that the model did not finish.
CREATE TABLE unfinished_replies (id BIGINT PRIMARY KEY REFERENCES messages ON DELETE CASCADE);
