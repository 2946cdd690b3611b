import os

import pytest
from hypothesis import HealthCheck, configuration, settings
from sparse_libraries import LIBRARIES

# JAX would otherwise take most of the GPU's memory from the other libraries.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

settings.register_profile(
    "tensorc",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("tensorc")


@pytest.fixture(autouse=True, scope="session")
def private_folders(tmp_path_factory):
    configuration.set_hypothesis_home_dir(tmp_path_factory.mktemp("hypothesis"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TENSORC_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("TENSORC_TARGET", raising=False)
        yield


@pytest.fixture
def lib(request):
    """One library of sparse matrices, for tests marked with `every_library`."""
    return LIBRARIES[request.param]()
