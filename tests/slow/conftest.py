from ..edge.conftest import project  # noqa: F401
