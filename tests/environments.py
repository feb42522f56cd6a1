"""The programs of environments/*.yml, installed when a test first needs them."""

import subprocess
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


@cache
def programs_of(name, checkout=CHECKOUT):
    return Path(subprocess.check_output([checkout / "dev", "env", name], text=True).strip()).resolve() / "bin"
