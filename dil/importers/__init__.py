"""Bringing in notes and tasks from other tools."""
