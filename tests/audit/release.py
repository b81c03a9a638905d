"""Which MLIR is under test, and what its folder adds to the audit's lists."""

import os
from pathlib import Path

RELEASES = Path(__file__).parents[2] / "core/bridge/release"

# The lists and the samples were written for one build of MLIR. With another, an entry may be
# needless, and a sample may not parse.
IS_REFERENCE = os.environ["BRAID_TEST_IS_REFERENCE"] == "1"


def lists(name, release=os.environ["BRAID_TEST_RELEASE"]):
    """The lines of each, the common one first."""
    paths = [Path(__file__).with_name(name), *sorted(RELEASES.glob(f"{release}/{name}"))]
    return [path.read_text().splitlines() for path in paths]
