"""Environment files against conda-forge: each lock is created with micromamba, and then used."""

import json
import shutil

import pytest

from support.conda import environment

MICROMAMBA = shutil.which("micromamba")
pytestmark = [pytest.mark.real, pytest.mark.skipif(not MICROMAMBA, reason="needs micromamba")]

# name: conda packages, pip section, code to run
ENVIRONMENTS = {
    "science": (
        "python=3.12 numpy pandas scipy matplotlib-base scikit-learn",
        "",
        "import pandas, scipy.linalg, matplotlib.pyplot, sklearn.svm",
    ),
    "newest": ("numpy", "", "import numpy; numpy.linalg.inv([[2.0]])"),
    "web": ("python=3.13 flask requests sqlalchemy psycopg2", "", "import flask, requests, psycopg2"),
    "old": ("python=3.9 numpy<1.24 numba", "", "import numba; assert numba.njit(lambda: 1)() == 1"),
    "arrays": ("python=3.12 xarray dask netcdf4", "", "import xarray, dask.dataframe, netCDF4"),
    "vision": (
        "python=3.12 pytorch=2.8 torchvision",
        "",
        "import torch, torchvision; torchvision.ops.nms(torch.zeros(1, 4), torch.ones(1), 0.5)",
    ),
    "codec": (
        "python=3.12 pytorch-cpu ffmpeg<8",
        "torchcodec==0.7.0",
        "import torch, torchcodec; assert torch.__version__.startswith('2.8.');"
        "assert torchcodec._core.get_ffmpeg_library_versions()",
    ),
    "numpy1": (
        "python=3.11 numpy",
        "opencv-python-headless==4.8.1.78",
        "import cv2, numpy; assert numpy.__version__ < '2'; cv2.blur(numpy.ones((3, 3)), (2, 2))",
    ),
    "extras": ("python=3.12 fsspec pandas", "fsspec[http] seaborn", "import aiohttp, seaborn"),
    "python": ("python", "numpy==1.24.4 --only-binary=numpy", "import numpy; assert numpy.ones(1).sum()"),
}


@pytest.mark.parametrize("name", ENVIRONMENTS)
def test_the_lock_is_created_and_works(abilock, tmp_path_factory, name):
    conda, pip, code = ENVIRONMENTS[name]
    root = tmp_path_factory.getbasetemp()
    abilock.env |= {"MAMBA_ROOT_PREFIX": str(root / "mamba"), "ABILOCK_CACHE_DIR": str(root / "cache")}
    abilock.write("environment.yml", environment(["conda-forge"], conda.split(), pip.split()))
    locked = abilock("resolve", "environment.yml", "--json", timeout=900).json
    abilock("resolve", "environment.yml", "--locked", "--offline")
    create = (MICROMAMBA, "create", "-y", "-p", abilock.folder / "prefix", "-f")
    if not pip:
        plan = json.loads(abilock.run(*create, "environment.yml", "--dry-run", "--json").stdout)
        assert {p["name"]: p["version"] for p in locked["conda_packages"]} == {
            p["name"]: p["version"] for p in plan["actions"]["LINK"]
        }
    abilock.run(*create, "conda-lock.yml", "-q", timeout=1800)
    abilock.run(abilock.folder / "prefix/bin/python", "-c", code)
