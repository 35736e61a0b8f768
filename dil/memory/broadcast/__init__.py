"""Broadcast: put one Markdown section into the memory files of many agents. It needs no vault."""
