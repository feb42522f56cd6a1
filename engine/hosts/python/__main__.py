"""The host of users' Python functions. It runs until drover hangs up."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("drover needs Python 3.10 or later")

from drover_host.engine import Engine
from drover_host.failures import explain
from drover_host.functions import Functions

engine = Engine.on_standard_input()
engine.serve(Functions(engine), explain)
