"""Turns reviews and products into the text pairs, tokens and batches that a model reads."""
