"""Recording what an element is, and the text that made it the right one."""

from .marks import marks_of
from .study import Naming
from .target import identify

__all__ = ["Naming", "identify", "marks_of"]
