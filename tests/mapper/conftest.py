from tests.host.conftest import dae

__all__ = ["dae"]
