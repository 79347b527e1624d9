"""Offline pages on which people code passages, rate topics or name them. Each saves a table that a study reads."""
