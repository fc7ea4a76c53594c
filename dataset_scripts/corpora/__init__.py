"""The published corpora, and datasets on the Hub."""
