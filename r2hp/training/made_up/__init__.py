"""Text that we wrote or altered ourselves. None of it is a real review."""
