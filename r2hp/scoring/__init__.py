"""The one path from reviews to scores, ranks and explanations, which every interface shares."""
