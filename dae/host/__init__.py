"""The Python API: kernels, builds and simulations."""
