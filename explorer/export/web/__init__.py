"""A lesson as one web page. Python works out every scene, and the script only swaps them."""
