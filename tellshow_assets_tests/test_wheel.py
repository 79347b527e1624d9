"""What an install outside the checkout gets."""

import subprocess
import sys
from zipfile import ZipFile

from tellshow_assets.core.folders import PACKAGE, SAMPLE, files_under


def test_the_wheel_has_every_file_of_the_package_and_starts_the_sample(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tmp_path, PACKAGE.parent], check=True
    )
    (path,) = tmp_path.glob("*.whl")
    with ZipFile(path) as wheel:
        wheel.extractall(tmp_path)
    sample = {name for name in files_under(SAMPLE) if not name.startswith("results/")}
    own = {name for name in files_under(PACKAGE) if "__pycache__" not in name}
    assert set(files_under(tmp_path / PACKAGE.name)) == own | {f"sample/{name}" for name in sample}

    start = "import sys; sys.path.insert(0, '.'); from tellshow_assets.commands import cli"
    start += "; cli.main(); print(cli.__file__)"
    said = subprocess.check_output([sys.executable, "-c", start, "init", "new", "--sample"], cwd=tmp_path, text=True)
    assert str(PACKAGE) not in said
    assert set(files_under(tmp_path / "new")) == sample
