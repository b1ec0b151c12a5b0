"""Random kernels, held to CPython at every stage of the compiler."""
