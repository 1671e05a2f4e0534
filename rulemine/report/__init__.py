"""A saved result rendered as HTML and PDF."""
