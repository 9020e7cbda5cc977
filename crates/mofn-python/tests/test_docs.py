"""The pages' Python examples run."""

import re
import subprocess
import sys

import pytest


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(root, tmp_path, page):
    if page == "README.md" and not (root / page).exists():
        pytest.skip("there is no README")
    blocks = re.findall(r"^```python\n(.*?)^```", (root / page).read_text("utf-8"), re.M | re.S)
    (tmp_path / "fixtures").symlink_to(root / "fixtures")
    done = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks)], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "otherwise" in done.stdout
