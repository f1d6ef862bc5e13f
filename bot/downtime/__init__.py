"""Makes up for what happened on a platform while the bot was not connected."""
