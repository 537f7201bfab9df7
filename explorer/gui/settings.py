"""What is remembered between runs. The file is the user's to edit or damage, so no value is trusted."""

import re
from collections.abc import Callable
from typing import Any

import platformdirs
from PySide6.QtCore import QByteArray, QSettings


def user_settings() -> QSettings:
    path = platformdirs.user_config_path("bnn-explorer", appauthor=False) / "settings.ini"
    return QSettings(str(path), QSettings.Format.IniFormat)


def _matches(pattern: str) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, str) and re.fullmatch(pattern, value) is not None


def _are_paths(value: Any) -> bool:
    """An INI file holds a list of one as a plain string."""
    paths = value if isinstance(value, list) else [value]
    return all(map(_matches("[^\0]+"), paths))


_IS_SOUND: dict[str, Callable[[Any], bool]] = {
    "geometry": lambda value: isinstance(value, QByteArray),
    "scheme": _matches("system|light|dark"),
    "motion": _matches("on|off"),
    "recent": _are_paths,
}


def drop_damaged(settings: QSettings) -> None:
    """Forget each value that is not of the form that the program writes, so that its default is used."""
    for key, is_sound in _IS_SOUND.items():
        try:
            sound = is_sound(settings.value(key))
        except (RuntimeError, EOFError):  # a Qt type that Python has no counterpart for
            sound = False
        if not sound:
            settings.remove(key)
