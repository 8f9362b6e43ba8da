"""The ways out: other formats, tensors, files and recordings."""
