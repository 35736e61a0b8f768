"""The parts of recall: the index, the query, finding candidates, and ranking them."""
