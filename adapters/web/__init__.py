"""The web interface: projects, chats, memory, and the host's control room."""
