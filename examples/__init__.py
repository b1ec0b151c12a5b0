"""Kernels with example data."""
