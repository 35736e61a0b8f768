"""Tasks: their lifecycle, their ledger files and the rules that they must meet."""
