"""What devices send, over HTTP or on a USB stick."""
