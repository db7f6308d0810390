"""Where releases come from, and the cache that keeps them."""
