"""What a frame is: pixel formats, memory layout, colour and orientation."""
