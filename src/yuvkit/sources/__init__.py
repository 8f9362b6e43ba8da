"""Clips: frames from raw files, Y4M, folders, pipes, containers, streams and cameras."""
