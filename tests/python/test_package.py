"""The package as users get it: installed in three ways, typed and documented."""

import ast
import doctest
import inspect
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from conftest import BUILD, ROOT

import undula
from undula._library import advice, core


def shell(command, folder, **variables):
    """Nothing leads back to the checkout's own package."""
    environment = {name: value for name, value in os.environ.items() if "PYTHON" not in name} | variables
    return subprocess.run(
        ["bash", "-ec", command], cwd=folder, env=environment, capture_output=True, text=True, check=False
    )


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the working tree as it is now."""
    folder = tmp_path_factory.mktemp("source")
    names = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in filter(lambda name: (ROOT / name).is_file(), names.splitlines()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, folder / name)
    git = "git -c user.name=a -c user.email=a@a -c commit.gpgsign=false"
    assert shell(f"git init -q; git add -A; {git} commit -qm a", folder).returncode == 0
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "pip install .",
        "pip wheel --no-deps -w dist . && pip install dist/undula-*.whl",
        "pip install git+file://$PWD",
    ],
)
def test_an_installation_gives_the_package_and_the_program(source, tmp_path, command):
    assert f"`{command}`" in (ROOT / "docs" / "python.md").read_text()
    # With the flags of the build under test, ccache has all of the library's objects.
    cache = (BUILD / "CMakeCache.txt").read_text()
    flags = re.findall(r"^(?:UNDULA_WERROR|UNDULA_CUDA|CMAKE_CXX_COMPILER):.*", cache, re.MULTILINE)
    setup = (
        f"{sys.executable} -m venv venv; . venv/bin/activate; cd {source}; {command}; rm -rf build-wheel dist"
    )
    done = shell(setup, tmp_path, CMAKE_ARGS=" ".join(f"-D{flag}" for flag in flags), PIP_NO_COMPILE="0")
    assert done.returncode == 0, done.stdout + done.stderr

    script = "import undula; print(undula.__file__, undula.run('my.toml').summary['final']['center'][0])"
    job = f"""undula example rotating-dipolar > my.toml; undula run my.toml --quiet; python -c "{script}" """
    done = shell(f". venv/bin/activate; {job}; undula plot my.out --quiet", tmp_path)
    assert done.returncode == 0, done.stderr
    file, center = done.stdout.split()
    assert Path(file).is_relative_to(tmp_path)
    assert {"py.typed", "_core.pyi"} <= {path.name for path in Path(file).parent.iterdir()}
    assert (
        float(center) == json.loads((tmp_path / "my.out" / "summary.json").read_text())["final"]["center"][0]
    )
    assert float(center) == pytest.approx(0.67545557, abs=1e-7)
    assert (tmp_path / "my.out" / "state.png").exists()

    (module,) = Path(file).parent.glob("_core*.so")
    module.write_bytes(module.read_bytes().replace(b"libsndfile.so.1\0", b"libsndfile.so.0\0"))
    for use in ["undula info", "python -c 'import undula; undula.info()'"]:
        assert re.search(
            r"libsndfile.so.0.*\n +sudo apt-get install .*libsndfile1",
            shell(f"venv/bin/{use}", tmp_path).stderr,
        )
    shutil.rmtree(tmp_path / "venv")


def test_a_build_names_all_that_is_missing_in_one_line(tmp_path):
    hidden = "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON -DCMAKE_DISABLE_FIND_PACKAGE_HDF5=ON"
    done = shell(f"cmake -S {ROOT} -B . -G Ninja {hidden}", tmp_path, PKG_CONFIG_LIBDIR="/none")
    assert "sudo apt-get install libhdf5-dev libfmt-dev libfftw3-dev libsndfile1-dev\n" in done.stderr


def test_the_advice_covers_every_library_that_the_module_needs():
    needed = re.findall(r"NEEDED.*\[(lib\w+?)f?[_.]", shell(f"readelf -d {core.__file__}", ROOT).stdout)
    line = advice("libany.so: cannot open shared object file")
    assert needed
    assert [
        name for name in needed if name not in line and name not in {"libc", "libm", "libmvec", "libgcc"}
    ] == []


def test_the_lists_of_requirements_agree():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    listed = {
        line for line in (ROOT / "requirements.txt").read_text().splitlines() if not line.startswith("#")
    }
    assert listed == {*project["project"]["dependencies"], project["build-system"]["requires"][1]}


def test_the_stub_names_what_the_module_has():
    tree = ast.parse((ROOT / "python" / "undula" / "_core.pyi").read_text())

    def names(body):
        found = (
            getattr(node, "name", None) or getattr(getattr(node, "target", None), "id", "_") for node in body
        )
        return {name for name in found if not name.startswith("_")}

    assert names(tree.body) == {name for name in dir(core) if not name.startswith("_")}
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and hasattr(core, node.name):
            assert names(node.body) <= set(dir(getattr(core, node.name)))


def test_everything_public_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text()
    classes = [undula.Result, undula.Table, undula.Progress, undula.scattering.Model]
    classes += [module.Simulation for module in (undula.gpe, undula.wave, undula.maxwell)]
    names = set(undula.__all__)
    for base in (base for own in classes for base in own.__mro__ if base.__module__.startswith("undula")):
        names |= {name for name in [*vars(base), *inspect.get_annotations(base)] if not name.startswith("_")}
    code = " ".join(re.findall(r"```.*?```|`.*?`", manual, re.DOTALL))
    assert names - set(re.findall(r"\w+", code)) == set()


def test_everything_public_has_a_docstring_whose_examples_hold():
    public = [getattr(undula, name) for name in undula.__all__]
    public += [
        getattr(module, name) for module in public if inspect.ismodule(module) for name in module.__all__
    ]
    for thing in public:
        members = vars(thing).items() if inspect.isclass(thing) else []
        methods = [
            m
            for name, m in members
            if not name.startswith("_") and (inspect.isfunction(m) or isinstance(m, property))
        ]
        assert all(item.__doc__ for item in [thing, *methods]), thing
    modules = [
        module
        for name, module in sys.modules.items()
        if name.split(".")[0] == "undula" and module is not core
    ]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)
