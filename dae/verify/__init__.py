"""What the compiler is checked against."""
