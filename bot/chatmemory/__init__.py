"""The semantics of the chatmemory protocol, on Wellkept's own store."""
