"""Says why a review got its score."""
