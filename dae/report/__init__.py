"""What users read about a design."""
