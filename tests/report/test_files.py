"""Where the report goes, and the picture by itself."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from dae.examples import load_example

RUN = ("run", "polynomial", "--form", "decoupled")


def test_the_page_goes_here_or_to_the_folder_or_nowhere(dae):
    assert dae(*RUN, "--report", "none").status == 0 and not list(Path().iterdir())
    assert dae(*RUN, "-o", "out").status == 0 and [path.name for path in Path().iterdir()] == ["out"]
    assert "report.html" in json.loads(Path("out/manifest.json").read_text())["files"]
    assert dae(*RUN).status == dae(*RUN).status == 0
    assert Path("polynomial.report.html").read_bytes() == Path("out/report.html").read_bytes()


def test_a_file_that_is_no_report_is_kept(dae):
    Path("polynomial.report.html").write_text("mine")
    ran = dae(*RUN)
    assert ran.status == 1 and "is in the way" in ran.err
    assert Path("polynomial.report.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("missing/page.html", "cannot write missing/page.html"),
        ("mine", "is in the way"),
        ("mine/page.html", "cannot write mine/page.html"),
        ("out", "a file of its own"),
        ("w.vcd", "a file of its own"),
        ("out/manifest.json", "must end in .html"),
    ],
)
def test_a_bad_place_is_refused_before_anything_is_written(dae, page, complaint):
    Path("mine").write_text("mine")
    ran = dae(*RUN, "-o", "out", "--vcd", "w.vcd", "--report", page)
    assert ran.status == 1 and complaint in ran.err
    assert [path.name for path in Path().iterdir()] == ["mine"]


def test_the_page_may_go_in_or_beside_a_folder_that_is_not_there_yet(dae):
    assert dae(*RUN, "-o", "a/out", "--report", "a/page.html").status == 0 and Path("a/page.html").exists()
    assert dae(*RUN, "-o", "out", "--report", "out/report.html").status == dae(*RUN, "-o", "out").status == 0


def test_a_schedule_displays_as_well_formed_svg():
    picture = ElementTree.fromstring(load_example("binary_search").kernel.schedule_for_target()._repr_svg_())
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert "walks circulate" in "".join(picture.itertext())
