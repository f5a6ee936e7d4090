import os
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest

from steward.core import launching
from steward.core.folders import config_file
from steward.core.settings import config, load_settings


@pytest.fixture
def config_with_a_home(home, tmp_path):
    file = config_file(None)
    file.parent.mkdir(parents=True)
    file.write_text(f"home = '{tmp_path / 'elsewhere'}'\n")
    return file


def test_settings_are_saved_to_the_file_that_is_read(config_with_a_home, tmp_path):
    config.save(load_settings(), {"currency": "PLN"})
    assert (load_settings().currency, load_settings().data_folder) == ("PLN", tmp_path / "elsewhere")


def test_an_assistants_server_reads_that_file_too(config_with_a_home):
    assert "STEWARD_HOME" not in launching.variables(load_settings())


def test_a_file_with_a_key_is_private_before_it_takes_its_place(config_with_a_home, monkeypatch):
    config_with_a_home.chmod(0o644)
    modes, replace = [], os.replace
    monkeypatch.setattr(
        os, "replace", lambda new, old: (modes.append(Path(new).stat().st_mode & 0o777), replace(new, old))
    )
    config.save(load_settings(), {"model_api_key": "s3cret"})
    assert modes == [0o600]


def test_on_windows_only_data_that_is_there_already_stays_in_appdata(home, monkeypatch):
    monkeypatch.setattr("steward.core.folders.sys", SimpleNamespace(platform="win32"))
    assert (load_settings().data_folder, config_file(None).parent) == (home / ".steward",) * 2
    appdata = platformdirs.user_data_path("steward", appauthor=False)
    appdata.mkdir(parents=True)
    (appdata / "steward.db").touch()
    assert load_settings().data_folder == appdata
