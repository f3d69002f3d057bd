import sys

import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """As in the app and the commands. Threads that fight for the cores make small problems many times slower."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def own_main_module(monkeypatch):
    """Streamlit makes the page that it runs `__main__`, which a later test's worker processes would then run again."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
