"""Clips: frames from raw files, Y4M, pipes, containers, streams and cameras."""
