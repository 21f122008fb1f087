import atexit
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, settings

# Seeded and quick. Set EXAMPLES to search further, with fresh seeds.
settings.register_profile(
    "rootpart",
    max_examples=int(os.environ.get("EXAMPLES", 60)),
    derandomize="EXAMPLES" not in os.environ,
    database=None,
    phases=[phase for phase in Phase if phase != Phase.explain],
    deadline=None,
    suppress_health_check=list(HealthCheck),
    report_multiple_bugs=False,
)
settings.load_profile("rootpart")


def pytest_sessionfinish(exitstatus):
    """End the process before the bpy module tidies up, which would lose the exit status.

    Blender 4.3 crashes there once any property has had a callback, and 4.5 hangs over the
    menus that `drawing` leaves unshown.
    """

    def leave():
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(exitstatus)

    if "bpy" in sys.modules:
        atexit.register(leave)


@pytest.fixture(scope="session")
def addon():
    """Real Blender with the add-on on."""
    import rootpart

    rootpart.register()
    yield
    rootpart.unregister()


@pytest.fixture
def scene(addon):
    import scenes

    return scenes.empty()


@pytest.fixture
def samples():
    return Path(__file__).parents[1] / "samples"
