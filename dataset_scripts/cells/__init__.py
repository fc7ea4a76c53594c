"""Ratings, votes and dates, from cells as people and programs write them."""
