"""Native windows, through SDL. No SDL type leaves this package."""
