"""Getting frames on screen: the window, its events, the frame mailbox and pacing."""
