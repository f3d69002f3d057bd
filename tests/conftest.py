import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """As in the app and the commands. Threads that fight for the cores make small problems many times slower."""
    with threadpool_limits(1):
        yield
