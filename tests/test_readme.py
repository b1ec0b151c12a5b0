import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("command", re.findall(r"^dae (.*?) +#", README, re.MULTILINE))
def test_each_command_works_on_the_readme_kernel(command, tmp_path):
    (tmp_path / "spmv.py").write_text(re.search(r"```python\n(.*?)```", README, re.DOTALL)[1])
    dae = Path(sys.executable).with_name("dae")
    quick = ["--form", "decoupled"] * command.startswith("run")
    ran = subprocess.run([dae, *command.split(), *quick], cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stderr
    assert ("PASS" if quick else "one iteration a cycle") in ran.stdout


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))], ids=lambda page: page.name
)
def test_every_link_leads_to_a_page(page):
    links = re.findall(r"\]\(([\w./]+\.md)", page.read_text(encoding="utf-8"))
    assert not [link for link in links if not (page.parent / link).exists()]
