"""How far the scorers agree on the data, and on null samples."""
