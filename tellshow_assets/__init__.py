"""Find the themes in a collection of books, and see how far each can be trusted."""
