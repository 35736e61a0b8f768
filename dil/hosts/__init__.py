"""Wiring DIL into agent hosts: instructions, MCP registration, hooks and the skill."""
