"""What is known of each book: from the file itself, and from the user's tables, which win."""
