"""Seed lists and site lists."""
