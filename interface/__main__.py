"""`python -m lemmata`."""

import os
import sys

if __name__ == "__main__":
    # As with the `lemmata` command, the files in the current folder must not hide the libraries that we import.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
    from lemmata.cli import main

    sys.exit(main())
