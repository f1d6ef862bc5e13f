"""One module per command. Imports are deferred so that `--help` is fast."""
