"""What to draw and where: views, tiles and overlays, planned into quads."""
