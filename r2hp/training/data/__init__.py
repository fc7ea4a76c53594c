"""From the user's files to batches of training examples."""
