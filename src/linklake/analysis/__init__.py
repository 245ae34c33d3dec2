"""Answers from a lake."""
