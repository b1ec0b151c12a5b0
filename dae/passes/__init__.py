"""IR to IR, and the analyses behind it."""
