"""The `wellkept` command, which builds and wires everything."""
