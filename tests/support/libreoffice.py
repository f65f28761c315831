"""Files as LibreOffice writes them."""

import shutil
import subprocess

import pytest


def resaved(body, name, format, tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("optional: needs LibreOffice")
    folder = tmp_path_factory.mktemp("resaved")
    (folder / name).write_bytes(body)
    profile = f"-env:UserInstallation={(tmp_path_factory.getbasetemp() / 'libreoffice').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", format, "--outdir", "out", name]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    if not (result := (folder / "out" / name).with_suffix(f".{format}")).exists():
        pytest.skip(f"optional: this LibreOffice cannot write {format}")
    return result.read_bytes()
