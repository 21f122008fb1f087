"""`python -m rootpart.cli`, by which workers start."""

import sys

from .commands import main

sys.exit(main())
