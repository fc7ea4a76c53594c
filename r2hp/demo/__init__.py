"""Tries a model in the browser."""
