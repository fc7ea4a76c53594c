"""The model that a run starts from: its vocabulary, its embeddings, or an earlier checkpoint."""
