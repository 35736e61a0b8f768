"""Notes: remembering, changing, moving and finding them."""
