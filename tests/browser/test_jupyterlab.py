"""The notebooks in real JupyterLab."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import lab

pytestmark = pytest.mark.skipif(not lab.CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=lab.PATIENCE_MS / 3)


@pytest.fixture
def page():
    with lab.browser_page() as page:
        yield page


def test_a_slider_changes_the_picture_which_survives_the_kernel(page, tmp_path):
    with lab.lab_server(tmp_path) as address:
        lab.open_notebook(page, address)
        lab.run_all(page)
        cell = lab.cell_with(page, "sh.explore(recovery")
        picture = cell.locator(".jp-RenderedImage img")
        height = picture.bounding_box()["height"]
        for key in ("ArrowRight", "ArrowRight", "Home"):
            before = picture.get_attribute("src")
            cell.locator(".noUi-handle").first.press(key)
            expect(picture).not_to_have_attribute("src", before)
        expect(picture).to_have_count(1)
        expect(picture).to_have_js_property("height", round(height))
        cell.get_by_role("button", name="save figure").click()
        expect(cell).to_contain_text("Saved saved/recovery_m10")
        moved = picture.get_attribute("src")
        lab.command(page, "docmanager:save")
    with lab.lab_server(tmp_path) as address:
        lab.open_notebook(page, address)
        cell = lab.cell_with(page, "sh.explore(recovery")
        expect(cell.locator(".jp-RenderedImage img")).to_have_attribute("src", moved)


def test_an_upload_leads_to_saved_recommendations(page, tmp_path):
    rows = "".join(
        f"00{user};$x^$ <b>{item};buy\n" for user in range(3) for item in (user, user + 1)
    )
    # Above the 10 MB at which Jupyter would drop the upload by default.
    content = "customer;product;Tat\n" + rows + "000;hat;view\n" * 1_000_000
    with lab.lab_server(tmp_path) as address:
        lab.open_notebook(page, address, "09_your_own_data")
        lab.run_all(page)
        form = lab.cell_with(page, "sh.event_form")
        expect(form).to_contain_text("Yes, side information helps")

        def press(name):
            form.get_by_role("button", name=name).click()

        # The notice comes from a timer's thread, while the kernel is busy with MovieLens.
        notice = "() => document.body.textContent.includes('Fitting and testing')"
        press("analyse")
        page.wait_for_function(notice)
        expect(form).to_contain_text("Yes, side information helps")

        with page.expect_file_chooser() as chooser:
            press("upload")
        file = {"name": "shop.csv", "mimeType": "text/csv", "buffer": content.encode()}
        chooser.value.set_files(file)
        expect(form).to_contain_text("Opened shop.csv")
        press("confirm columns")
        expect(form).to_contain_text("Choose the behaviour column")
        form.get_by_label("behaviour").select_option("Tat")
        press("confirm columns")
        expect(form).to_contain_text("Read 3 users and 5 items")
        form.get_by_label("predict").select_option("buy")
        press("analyse")
        expect(form.locator("table").last).to_contain_text("$x^$ <b>2")
        press("save all")
        expect(form).to_contain_text("Saved 8 rows")
    saved = pd.read_excel(tmp_path / "saved/recommendations.xlsx", dtype=str)
    assert set(saved["user"]) == {"000", "001", "002"}
