"""Names that cannot be given to a file on every system."""

import re

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)", re.IGNORECASE)


def is_windows_device(name: str) -> bool:
    """Windows opens a device for such a name, whatever its ending."""
    return bool(_WINDOWS_DEVICE.match(name))
