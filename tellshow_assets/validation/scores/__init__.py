"""Scores of topic models: against labelled passages, of their words, and across seeds."""
