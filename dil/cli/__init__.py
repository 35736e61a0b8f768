"""The `dil` command. It parses arguments, calls one operation and renders the result."""
