"""How well requests to forget are told from ordinary talk."""
