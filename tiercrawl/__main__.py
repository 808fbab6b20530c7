"""The ``tiercrawl`` command, and ``python -m tiercrawl``."""

from crawler_project.cli import main

if __name__ == "__main__":
    main()
