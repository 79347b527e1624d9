"""People's judgements of books and passages: read, checked, compared, and settled as one value for each item."""
