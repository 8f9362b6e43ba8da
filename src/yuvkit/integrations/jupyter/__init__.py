"""Notebooks. Frames are drawn in the kernel, and the browser is sent finished pictures."""
