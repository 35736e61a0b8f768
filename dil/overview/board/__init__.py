"""The ledger as one HTML page: `contents` gathers it, and `board.js` draws it."""
