"""Reads the text of PDFs, Word files, spreadsheets, web pages and text files."""
