"""How far topics can be trusted: scores against labels, and tests against people's annotations and ratings."""
