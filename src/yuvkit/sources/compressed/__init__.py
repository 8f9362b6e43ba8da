"""What FFmpeg decodes, through PyAV: containers, still images, network streams and cameras."""
