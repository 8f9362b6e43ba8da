"""Back ends, which draw planned quads, and the choice among them."""
