"""Names for the arrays that pass between stages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Rgb: TypeAlias = Array
"""Height x width x 3, uint8."""
Mask: TypeAlias = Array
"""Height x width, bool."""
