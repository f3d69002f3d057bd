import pytest

from app import PAGES


@pytest.mark.parametrize("name", [name for name in PAGES if name != "course"])
@pytest.mark.parametrize("data", ["blobs", "penguins"])
def test_every_page_opens_with_something_to_say(open_page, name, data):
    app = open_page(name, data=data)
    assert not app.error
    assert any("lab-answer" in element.proto.body for element in app.get("html"))
