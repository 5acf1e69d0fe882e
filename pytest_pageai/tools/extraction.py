from typing import Any


def schema_digest(schema: Any) -> str:
    return ""
