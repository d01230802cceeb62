"""Measurements of what ships."""
