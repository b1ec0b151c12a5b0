"""The `dae` command."""
