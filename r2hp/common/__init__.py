"""Small things that every other part may use."""
