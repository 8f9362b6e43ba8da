"""Reading clips in step and on time, for the player and the inspector."""
