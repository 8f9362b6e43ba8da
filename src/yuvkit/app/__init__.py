"""The command line, the player and the inspector."""
