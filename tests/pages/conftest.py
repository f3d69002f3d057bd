import pytest

from tests.support.pages import open_tab


@pytest.fixture
def open_page():
    """Run a page as a new visitor, on a source or on a link's query. With neither, it is on the four blobs."""

    def run(name, source=None, **query):
        app = open_tab(query or {"data": "iris" if source else "blobs"})
        if source:
            app.mine.open(source)
        app.go_to(name)
        assert not app.exception
        return app

    return run
