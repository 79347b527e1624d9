"""Reading books, cutting them into passages, and drawing the sample."""
