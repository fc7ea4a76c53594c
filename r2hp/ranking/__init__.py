"""Turns scores into a display order. docs/ranking.md explains the method."""
