import base64
import io
import re
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

from softmax_lab.tables import Table
from softmax_lab.teaching.scene import build_scene, columns_by_influence
from softmax_lab.training.run import train
from softmax_lab.ui.links import from_link
from tests.support import live
from tests.support.sliders import PHONE, centre, drag, mouse_drag, touch_drag

MOVING = """() => ({
    regions: document.querySelector('.lab-map image')?.href.baseVal,
    cursor: document.querySelector('.lab-losses').layout.shapes[1].x0,
    weights: [...document.querySelectorAll('.lab-weights .heatmap-label')].map((label) => label.textContent),
})"""
CAMERA = "document.querySelector('.lab-chart')._fullLayout.scene._scene.getCamera().eye"


def shown_at(page, step):
    page.wait_for_function(f"({MOVING})().regions && ({MOVING})().cursor === {step}")
    expect(page.locator(".lab-transport dd").first).to_have_text(str(step))
    return page.evaluate(MOVING)


def test_a_run_plays_steps_and_scrubs_without_the_server(visit):
    source = from_link({"data": "blobs", "data_rows": "300", "steps": "30"})
    history = train(source.table, source.spec).holdout.fit.history
    page = visit("/train?data=blobs&data_rows=300&steps=30")
    page.evaluate("() => { window.sent = 0; WebSocket.prototype.send = () => window.sent++; }")
    end = shown_at(page, 30)

    page.get_by_label("Step of the run").fill("3")
    third = shown_at(page, 3)
    weights = [float(text.replace("−", "-")) for text in third["weights"]]
    assert weights == pytest.approx(history[3].theta.ravel(), rel=0.01)  # a row for each class
    page.get_by_role("button", name="Step forward").click()
    assert len({end["regions"], third["regions"], shown_at(page, 4)["regions"]}) == 3
    page.get_by_role("button", name="Step back").press("Enter")
    assert shown_at(page, 3) == third

    page.evaluate("() => { const play = document.querySelector('.lab-play'); play.click(); play.click(); }")
    page.wait_for_timeout(300)
    assert shown_at(page, 3) == third  # paused
    page.get_by_role("button", name="Play", exact=True).click()
    assert shown_at(page, 30) == end
    assert page.evaluate("window.sent") == 0


def drawn_lines(page):
    """The corners of each line over the regions, in the plane's own units."""
    image = page.locator(".lab-map[data-drawn]").evaluate("map => map.layout.images[1]")
    paths = re.findall(r' d="([^"]*)"', base64.b64decode(image["source"].partition(",")[2]).decode())
    shares = [np.array(path.replace("M", " ").split(), float).reshape(-1, 2) for path in paths]
    return [[image["x"], image["y"] + image["sizey"]] + share * [image["sizex"], -image["sizey"]] for share in shares]


def probabilities_at(query, **columns):
    source = from_link(dict(parse_qsl(query)))
    model = train(source.table, source.spec).model
    return model.probabilities(model.parse(Table.of("places", columns)))


def test_the_boundaries_run_where_the_two_likeliest_classes_tie(visit):
    query = "data=rings&data_rows=500&data_classes=3&optimiser=lbfgs&degree=2"
    (boundary,) = drawn_lines(visit(f"/train?{query}"))
    first, second, _ = -np.sort(-probabilities_at(query, x1=boundary[:, 0], x2=boundary[:, 1])).T
    assert len(boundary) > 800
    assert first == pytest.approx(second, abs=0.005)


def test_one_columns_curves_are_the_probabilities(visit):
    query = "data=blobs&data_rows=500&ignore=1"
    curves = np.array(drawn_lines(visit(f"/train?{query}")))
    np.testing.assert_allclose(curves[:, :, 1].T, probabilities_at(query, x1=curves[0, :, 0]), atol=0.001)


def turn_by_touch(page, x, y):
    list(touch_drag(page, (x, y), (x + 70, y)))


def turn_and_release_outside(page, x, y):
    list(mouse_drag(page, (x, y), (x + 80, 20)))


def zoom_by_wheel(page, x, y):
    page.mouse.move(x, y)
    page.mouse.wheel(0, 400)


@pytest.mark.parametrize("move", [turn_by_touch, turn_and_release_outside, zoom_by_wheel])
def test_the_camera_stays_through_a_slider_move(visit, move):
    page = visit("/train?data=blobs&data_rows=300&data_classes=2&view=surfaces", has_touch=move is turn_by_touch)
    first = page.evaluate(CAMERA)
    move(page, *centre(page.locator(".lab-chart")))
    page.wait_for_timeout(1000)
    turned, surface = page.evaluate(CAMERA), page.evaluate("document.querySelector('.lab-chart').data[0].z.bdata")
    assert turned != pytest.approx(first, abs=0.1)
    drag(page, 0.01)
    page.mouse.up()
    page.wait_for_url("**rate=0.01**")
    live.settle(page)
    assert page.evaluate("document.querySelector('.lab-chart').data[0].z.bdata") != surface
    assert page.evaluate(CAMERA) == pytest.approx(turned, abs=0.01)


@pytest.mark.parametrize(("data", "device"), [("bills", {}), ("bills", PHONE), ("iris&optimiser=batch", {})])
def test_a_point_gives_the_models_probabilities_to_a_mouse_or_a_finger(visit, data, device):
    source = from_link(dict(parse_qsl(f"data={data}")))
    run = train(source.table, source.spec)
    expected = run.model.probabilities(run.dataset.rows)
    places = build_scene(run, tuple(columns_by_influence(run)[:2])).plane.points
    gaps = np.sort(cdist(places, places, "seuclidean"), axis=1)[:, 1]
    row = int(np.argmax(gaps * (expected.max(axis=1) < 0.9)))  # a doubtful point that no other hides
    page = visit(f"/train?data={data}", **device)
    x, y = page.evaluate(
        """(row) => {
            const all = [...document.querySelectorAll('.lab-map .scatterlayer .point')];
            const point = all.find((point) => point.__data__.data === row);
            const { e, f } = point.parentNode.getScreenCTM().multiply(point.transform.baseVal[0].matrix);
            return [e, f];
        }""",
        row,
    )
    (page.touchscreen.tap if device else page.mouse.move)(x, y)
    expect(page.locator(".lab-tip b")).to_contain_text(run.model.classes[run.dataset.y[row]])
    shown = dict(line.rsplit("\n", 1) for line in page.locator(".lab-odds").all_inner_texts())
    assert [float(shown[name][:-1]) for name in run.model.classes] == pytest.approx(100 * expected[row], abs=0.06)


def test_on_a_phone_a_finger_moves_the_learning_rate_with_the_picture_in_view(visit):
    page = visit("/train?data=overlapping&data_rows=300", **PHONE)
    slider, picture = page.get_by_test_id("stSlider").first, page.locator(".lab-map")
    expect(slider).to_be_in_viewport(ratio=1)
    box = picture.bounding_box()
    assert box["y"] > 0 and box["y"] + box["height"] <= page.locator(".st-key-train_controls").bounding_box()["y"]
    x, y = centre(slider.get_by_test_id("stSliderThumbValue").locator(".."))
    list(touch_drag(page, (x, y), (x - 90, y)))
    page.wait_for_url("**rate=**")


def test_a_placeholder_stands_in_while_plotly_loads(visit, server):
    page, held = visit("/course"), []
    page.route("**/lab/plotly.js", lambda route: held.append(route))
    page.goto(f"{server.url}/train")
    placeholder = "chart => getComputedStyle(chart, '::before').content"
    assert "Drawing" in page.locator(".lab-map").evaluate(placeholder)
    page.wait_for_timeout(300)
    held[0].continue_()
    live.settle(page)
    assert page.locator(".lab-map").evaluate(placeholder) == "none"


def test_a_link_with_a_lessons_settings_keeps_its_text_while_the_student_works(visit):
    page = visit("/train?data=rings&data_rows=500&data_classes=3&optimiser=lbfgs")
    page.get_by_role("slider", name="Polynomial degree").press("ArrowRight")
    page.wait_for_url("**degree=2**")
    live.settle(page)
    expect(page.locator(".st-key-train_lesson")).to_contain_text("No straight line parts two rings.")


def test_an_address_opens_the_same_picture_in_a_fresh_browser(visit, server):
    page = visit("/train?data=overlapping&data_rows=500&data_classes=3&steps=50")
    drag(page, 30.0)
    page.mouse.up()
    expect(page.locator(".lab-note")).to_contain_text("The loss oscillates.")
    live.settle(page)
    fresh = visit(page.url.removeprefix(server.url), color_scheme="dark")
    assert shown_at(fresh, 50) == shown_at(page, 50)
    expect(fresh.locator(".lab-note")).to_have_text(page.locator(".lab-note").inner_text())

    fresh.locator(".lab-map").hover()
    with fresh.expect_download() as download:
        fresh.locator(".lab-map [data-title='Save the picture']").click()
    grey = np.array(Image.open(Path(download.value.path())).convert("L"))
    assert grey[0, -1] == 255  # white paper and a dark axis title, in spite of the theme
    assert grey[-45:].min() < 80


def test_the_table_menu_keeps_the_settings_and_an_upload(visit):
    page = visit("/data?data=blobs&data_rows=300&optimiser=lbfgs&degree=2")
    rows = "".join(f"{number % 7 + number % 2 * 3}.5,{'ab'[number % 2]}\n" for number in range(40))
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": f"size,kind\n{rows}".encode()}
    page.set_input_files("input[type=file]", file)
    expect(page.locator(".lab-answer")).to_contain_text("40 rows", timeout=30_000)
    live.go_to(page, "Train")
    for title, name, query in [
        ("Rings", "rings", "data=rings&data_rows=300&optimiser=lbfgs&degree=2"),
        ("Iris", "iris.csv", "data=iris"),
        ("mine.csv", "mine.csv", None),
    ]:
        page.locator(".st-key-table_menu").get_by_role("button").click()
        page.get_by_role("menuitem", name=title).click()
        expect(page.locator(".st-key-corner")).to_contain_text(name)
        live.settle(page)
        address = dict(parse_qsl(page.url.partition("?")[2]))
        assert address == dict(parse_qsl(query)) if query else address.keys() == {"table"}


def test_back_leaves_a_page_however_often_its_link_has_changed(visit):
    page = visit("/data?data=blobs&data_rows=300")
    live.go_to(page, "Train")
    for _ in range(2):
        page.get_by_role("slider", name="Steps").press("ArrowLeft")
        live.settle(page)
    link = page.url
    live.go_to(page, "Explain")
    page.go_back()
    expect(page.locator(".lab-replay")).to_be_visible(timeout=30_000)
    live.settle(page)
    assert page.url == link and "steps=" in link
    page.go_back()
    expect(page.locator(".lab-answer")).to_contain_text("300 rows in 4 classes", timeout=30_000)


def test_a_long_run_shows_progress_and_stops(visit):
    page = visit("/train?data=blobs&data_rows=20000&data_classes=26&rate=0.001&steps=1")
    page.get_by_role("slider", name="Steps").press("End")
    expect(page.get_by_text("Training. Fitting 15,000 rows, step")).to_be_visible(timeout=30_000)
    expect(page.locator(".st-key-train_controls [data-stale=true]")).to_have_count(0)
    page.locator(".st-key-train_top").get_by_role("button", name="Stop").click()
    expect(page.get_by_text("Training was stopped.")).to_be_visible(timeout=30_000)
    expect(page.locator(".lab-replay")).to_have_count(0)


def test_the_points_show_where_plotly_puts_them_through_a_zoom_and_the_legend(visit):
    page = visit("/train?data=blobs&data_rows=300")
    picture = page.locator(".lab-map")

    def pixels():
        page.mouse.move(0, 0)
        page.wait_for_timeout(700)
        return np.array(Image.open(io.BytesIO(picture.screenshot())).convert("L"), int)

    box = picture.bounding_box()
    page.mouse.move(box["x"] + 100, box["y"] + 80)
    page.mouse.down()
    page.mouse.move(box["x"] + 450, box["y"] + 350, steps=3)
    page.mouse.up()
    picture.locator(".legendtoggle").nth(1).click()
    page.wait_for_function("document.querySelectorAll('.lab-map .scatterlayer .points').length === 6")
    stamped = pixels()
    page.add_style_tag(content=".lab-map .scatterlayer .points > g { display: none }")
    assert np.sum(abs(pixels() - stamped) > 40) > 500
    page.add_style_tag(content=".lab-map .scatterlayer .point { display: inline !important }")
    assert np.sum(abs(pixels() - stamped) > 40) < 50
