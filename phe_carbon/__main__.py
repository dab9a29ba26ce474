import sys

from phe_carbon.cli import main

sys.exit(main())
