"""One module for each part of the interface. A handler calls the core and picks a template."""
