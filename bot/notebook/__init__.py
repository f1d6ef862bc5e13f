"""A project's notes as a folder of plain files, with an XML index."""
