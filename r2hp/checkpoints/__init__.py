"""Finds, checks, loads and saves trained models."""
