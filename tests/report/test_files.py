"""Where the report goes, and the picture by itself."""

import json
from pathlib import Path
from xml.etree import ElementTree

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
    assert "cannot write missing/page.html" in dae(*RUN, "--report", "missing/page.html").err


def test_a_schedule_displays_as_well_formed_svg():
    picture = ElementTree.fromstring(load_example("binary_search").kernel.schedule_for_target()._repr_svg_())
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert "walks circulate" in "".join(picture.itertext())
