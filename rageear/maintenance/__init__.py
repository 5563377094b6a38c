"""What a steward does to a store as a whole: copy, check, reindex, move, and forget a student."""
