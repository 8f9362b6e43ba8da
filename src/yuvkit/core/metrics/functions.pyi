"""What this folder adds to `_core`."""
