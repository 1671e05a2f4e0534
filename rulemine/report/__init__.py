"""A Record as sentences, HTML and PDF. It computes no statistics."""
