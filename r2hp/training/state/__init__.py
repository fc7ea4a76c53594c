"""The run's folder, and what lets a stopped run continue."""
