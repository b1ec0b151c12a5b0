"""Python source to IR, with located refusals."""
