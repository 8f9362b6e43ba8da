"""The plain player behind `yuvkit play` and `yuvkit demo`."""
