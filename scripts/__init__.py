"""Tools for working on Wellkept."""
