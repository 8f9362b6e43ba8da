"""What pixels say about themselves: guesses, faults, values, differences and scopes."""
