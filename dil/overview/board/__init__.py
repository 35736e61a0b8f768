"""The ledger as one HTML page: `contents` gathers it, and the scripts draw it."""
