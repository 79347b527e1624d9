"""Language models behind one batch interface, and the retellings that they write."""
