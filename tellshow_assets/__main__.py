"""`python -m tellshow_assets` is the `tellshow` command."""

import sys

from tellshow_assets.commands.cli import main

if __name__ == "__main__":
    sys.exit(main())
