"""Names, vocabulary, and one file for each way of finding topics."""
