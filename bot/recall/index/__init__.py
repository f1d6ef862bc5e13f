"""The search index: segments in memory, and the blocks in which they are stored."""
