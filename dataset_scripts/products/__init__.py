"""Product files, and the metadata that each review gets from them or from its own row."""
