"""Bring notes and tasks in from other tools. A source is only ever read."""
