"""The `wellkept` command: the one place that builds and wires everything."""
