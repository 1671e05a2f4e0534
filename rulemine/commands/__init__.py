"""What each command does between its arguments and its text. Warnings go through the `warnings` module."""
