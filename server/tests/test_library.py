"""Drives the library in headless Chromium."""

import csv
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)>"
NAMES = [
    f"{name}.obj"
    for name in [
        "airplane",
        "bottle",
        "chair",
        "guitar",
        "inch",
        "lamp",
        "mug",
        "sofa",
        "table",
        "tall",
    ]
]
DROP = """([name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def names(page):
    return page.locator(".grid .name")


def tile(page, name):
    return page.locator(".grid .tile", has_text=name)


def filter_link(page, name):
    return page.get_by_role("navigation", name="Filters").get_by_role("link", name=name)


def test_filters_and_sorting_live_in_the_address_and_can_be_exported(
    serve, catalog, page, check_access
):
    page.goto(serve(*catalog))
    expect(names(page)).to_have_text(NAMES)
    expect(page.locator(".grid img").first).to_have_js_property("naturalWidth", 160)
    check_access()
    filter_link(page, "kitchenware").click()
    expect(filter_link(page, "mug")).to_have_text("mug2")
    filter_link(page, "mug").click()
    expect(names(page)).to_have_text(["mug.obj", "tall.obj"])
    page.reload()
    expect(names(page)).to_have_text(["mug.obj", "tall.obj"])
    with page.expect_download() as download:
        page.get_by_role("button", name="Export CSV").click()
    rows = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["file"].split("/")[-1], row["label"]) for row in rows] == [
        ("mug.obj", "mug"),
        ("tall.obj", "mug"),
    ]

    page.go_back()
    page.go_back()
    expect(names(page)).to_have_text(NAMES)
    page.get_by_label("Sort by").select_option("label")
    expect(names(page).last).to_have_text("table.obj")
    filter_link(page, "Unknown").click()
    expect(names(page)).to_have_text(["guitar.obj", "bottle.obj"])


def test_search_by_words_by_a_shape_and_by_a_dropped_picture_or_mesh(serve, catalog, shapes, page):
    page.goto(serve(*catalog))
    expect(names(page)).to_have_count(len(NAMES))
    page.keyboard.press("/")
    page.keyboard.type("something that flies\n")
    expect(page.locator("h1")).to_have_text("“something that flies”")
    expect(names(page).first).to_have_text("airplane.obj")

    tile(page, "mug.obj").get_by_role("link").click()
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 640)
    screenshot = page.locator(".stage").screenshot()
    page.get_by_role("link", name="Show more").click()
    expect(names(page).first).to_have_text("tall.obj")

    page.evaluate(DROP, ["shot.png", list(screenshot)])
    expect(page.locator("h1")).to_have_text("Like shot.png")
    expect(page.locator(".grid .label").first).to_have_text("mug")
    page.locator("#by-file").set_input_files(shapes / "guitar.obj")
    expect(names(page).first).to_have_text("guitar.obj")
    page.evaluate(DROP, ["bad.png", list(screenshot[:500])])
    expect(page.get_by_role("alert")).to_contain_text("cut short")


def test_one_shape_turns_and_outlives_its_file(serve, catalog, shapes, page, check_access):
    (shapes / "lamp.obj").unlink()
    page.goto(serve(*catalog))
    expect(names(page)).to_have_count(len(NAMES))
    for key in ["Tab", "Enter", "ArrowRight", "ArrowRight", "Enter"]:
        page.keyboard.press(key)
    expect(page.locator(".files")).to_contain_text(re.compile(r"chair.obj.*kB · \d+ triangles"))
    expect(page.locator(".similar .name").first).to_have_text("inch.obj")
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 640)
    check_access()
    with page.expect_response("**/picture?*turn=330*") as by_key:
        page.keyboard.press("ArrowRight")
    page.locator(".stage").hover()
    with page.expect_response("**/picture?*") as by_drag:
        page.mouse.down()
        page.mouse.move(400, 300)
        page.mouse.up()
    assert by_key.value.ok and by_drag.value.ok and by_key.value.url != by_drag.value.url

    page.keyboard.press("Escape")
    expect(tile(page, "chair.obj").get_by_role("link")).to_be_focused()
    tile(page, "lamp.obj").get_by_role("link").click()
    expect(page.locator(".files")).to_contain_text("No longer on the disk")
    expect(page.locator(".stage img")).to_have_js_property("naturalWidth", 160)
    expect(page.locator(".choices .label").first).to_have_text("lamp")


def test_review_by_single_keys_with_undo_and_it_is_there_after_a_restart(
    serve, catalog, page, check_access
):
    address = serve(*catalog)
    queue = page.request.get(f"{address}/v1/shapes?unsure=true&sort=doubt").json()["shapes"]
    first, second, *_ = (shape["name"] for shape in queue)
    page.goto(f"{address}/?view=review")

    def press(key, shown):
        expect(page.locator(".files")).to_contain_text(shown)
        page.keyboard.press(key)

    runner_up = page.locator(".choices .label").nth(1).text_content()
    press("2", first)
    expect(page.locator("#notice")).to_contain_text(f"Labelled 1 shape “{runner_up}”")
    expect(page.locator(".files")).to_contain_text(second)
    check_access()
    press("u", second)
    press("s", first)
    press("a", second)
    expect(page.locator("#left")).to_contain_text(f"{len(queue) - 1} doubtful")
    page.reload()
    press("n", first)
    page.keyboard.type(f"{MARKUP}\n")
    expect(page.locator("#notice")).to_contain_text(MARKUP)

    serve.kill()
    page.goto(f"{serve(*catalog)}/?show=corrected&sort=label")
    expect(page.locator(".grid .label")).to_have_text([MARKUP, queue[1]["label"]])
    expect(filter_link(page, MARKUP)).to_be_visible()


def test_several_are_corrected_at_once_and_the_page_shows_what_else_changed(
    serve, catalog, page, check_access
):
    page.goto(serve(*catalog))
    tile(page, "lamp.obj").get_by_role("link").focus()
    for key in ["Space", "ArrowRight", "Space", "n"]:
        page.keyboard.press(key)
    page.keyboard.type("keepsake")
    check_access()
    page.get_by_label("Label for these").press("Enter")
    expect(page.locator("#notice")).to_contain_text(
        "Labelled 2 shapes “keepsake”. That changed 1 other shape."
    )
    expect(page.locator("#notice .tile")).to_have_text(re.compile("keepsake.*was mug"))
    expect(tile(page, "tall.obj")).to_contain_text("keepsake")
    expect(filter_link(page, "Corrected")).to_have_text("Corrected2")
    check_access()
    page.get_by_role("button", name="Undo").click()
    expect(tile(page, "tall.obj").locator(".label")).to_have_text("mug")
    expect(filter_link(page, "Corrected")).to_have_text("Corrected0")


def test_an_empty_library_says_how_to_fill_it_and_then_shows_a_run(
    serve, shapes, classify, page, check_access
):
    page.goto(serve("--catalog", shapes.with_suffix(".db"), "--no-second-look"))
    expect(page.locator("main")).to_contain_text("shapeclip classify FOLDER")
    check_access()
    classify()
    expect(names(page)).to_have_text(NAMES)
    page.get_by_role("link", name="Duplicates").click()
    expect(page.locator(".group .path")).to_have_text(
        [str(shapes / "chair.obj"), str(shapes / "inch.obj")]
    )
    expect(page.locator(".group img").last).to_have_js_property("naturalWidth", 160)
    check_access()


def test_a_locked_and_read_only_library_asks_for_its_key_and_offers_no_change(
    serve, catalog, page, check_access
):
    page.goto(serve(*catalog, "--api-key", "sesame", "--read-only"))
    page.get_by_label("API key").fill("other")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That API key is wrong.")
    check_access()
    page.get_by_label("API key").fill("sesame")
    page.keyboard.press("Enter")
    expect(page.locator(".grid img").first).to_have_js_property("naturalWidth", 160)
    expect(page.get_by_role("checkbox")).to_have_count(0)
    tile(page, "mug.obj").get_by_role("link").click()
    page.reload()
    expect(page.locator(".scores .label").first).to_have_text("mug")
    expect(page.get_by_role("button", name="Accept")).to_have_count(0)


def test_a_long_grid_holds_only_the_tiles_in_sight(serve, catalog, page):
    with closing(sqlite3.connect(catalog[1])) as database, database:
        database.executemany(
            "INSERT INTO files (path, member, shape, first_up, warnings, companions, stamp, label, score, unknown, from_examples)"
            " VALUES (?, '', randomblob(32), 'y', '[]', x'', x'', 'thing', x'0000803f', 0, 0)",
            [(f"/zz{index:04}.stl".encode(),) for index in range(3000)],
        )
    page.goto(serve(*catalog))
    tile(page, "airplane.obj").get_by_role("link").press("End")
    expect(tile(page, "zz2999").get_by_role("link")).to_be_focused()
    assert page.locator(".grid .tile").count() < 60
    page.wait_for_function("() => history.state?.scroll > 0")
    page.reload()
    expect(tile(page, "zz2999")).to_be_in_viewport()


def test_a_double_click_labels_only_the_shape_that_was_seen(serve, catalog, page):
    address = serve(*catalog)
    page.goto(f"{address}/?view=review")
    first = page.locator(".files").text_content()
    page.get_by_role("button", name="Accept").hover()
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(page.locator(".files")).not_to_have_text(first)
    expect(page.locator("#notice")).to_contain_text("changed")
    assert page.request.get(f"{address}/v1/library").json()["corrected"] == 1


def test_missing_files_and_labels_without_a_file_are_shown(
    serve, catalog, shapes, classify, page, check_access
):
    (shapes / "drive").mkdir()
    (shapes / "lamp.obj").rename(shapes / "drive/lamp.obj")
    classify()
    address = serve(*catalog)
    mug = page.request.get(f"{address}/v1/shapes?label=mug").json()["shapes"][0]
    page.request.put(f"{address}/v1/shapes/{mug['id']}/label", data={"label": MARKUP})
    (shapes / "mug.obj").unlink()
    (shapes / "drive/lamp.obj").unlink()
    classify()

    page.goto(address)
    filter_link(page, "Missing").click()
    expect(names(page)).to_have_text(["Missing: lamp.obj"])
    filter_link(page, "Labels without a file").click()
    expect(page.locator(".members .label")).to_have_text([MARKUP])
    check_access()
    page.get_by_role("button", name="Take it back").click()
    expect(page.get_by_text("Every label of yours has its file.")).to_be_visible()

    catalog[1].unlink()
    expect(page.locator("#server-warnings")).to_contain_text("does not exist")


def test_both_pages_say_that_the_second_model_is_missing(
    serve, catalog, page, tmp_path, monkeypatch
):
    first = "models--google--siglip-base-patch16-224"
    home = Path(os.environ.get("HF_HOME", Path.home() / ".cache/huggingface"))
    (tmp_path / first).symlink_to(Path(os.environ.get("HF_HUB_CACHE", home / "hub"), first))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    address = serve(*catalog[:2])
    for path in ("/", "/upload"):
        page.goto(address + path)
        expect(page.locator("#server-warnings")).to_contain_text("siglip2-base")
