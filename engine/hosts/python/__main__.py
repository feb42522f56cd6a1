"""The host of users' Python functions. It runs until drover hangs up."""

import gc
import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit("drover needs Python 3.10 or later")

from drover_host.engine import Engine
from drover_host.failures import explain
from drover_host.functions import Functions

gc.set_threshold(100_000)  # a batch of bags is that many tuples, and the default would walk them again and again
engine = Engine.on_standard_input()
engine.serve(Functions(engine), explain)
