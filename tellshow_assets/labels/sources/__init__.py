"""Reading tagged quotes: from tables, released passages, saved pages and listed addresses."""
