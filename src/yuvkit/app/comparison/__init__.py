"""What `yuvkit compare` prints and draws."""
