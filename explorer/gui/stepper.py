"""The one control of every derivation: Back, Step, Play and End, which never move, and "3 of 8"."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QSlider, QWidget

from explorer.gui.widgets import button, label, row

_SLOWEST, _FASTEST = 2500, 60
"""Milliseconds that Play stays on a step."""
_WHOLE_PLAY = 45_000
"""A long derivation plays faster, to take about this long."""
_PLAY, _PAUSE = "Play", "Pause"


class Stepper(QWidget):
    """It shows the number that it is given, and only asks for another. Steps are numbered from 1."""

    wanted = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.number = self.count = 0
        self.back = button("◂ Back", lambda: self._go(self.number - 1), "The step before (Page Up)")
        self.forward = button("Step ▸", lambda: self._go(self.number + 1), "The next step (Page Down)", look="primary")
        self.play = button(_PLAY, self._toggle_playing, "Go through the steps", look="quiet")
        self.end = button("End", lambda: self._go(self.count), "The last step", look="quiet")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimum(1)
        self.slider.setAccessibleName("The step")
        self.slider.valueChanged.connect(self._go)
        self.place = label(dim=True, wrap=False)
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(
            row(self.play, self.end, self.slider, self.place, self.back, self.forward, grow=self.slider, spacing=8)
        )
        QShortcut(QKeySequence("Alt+Left"), self, self.back.click)
        QShortcut(QKeySequence("Alt+Right"), self, self.forward.click)
        self.playing = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(lambda: self.wanted.emit(self.number + 1))

    def display(self, number: int, count: int, is_shown: bool) -> None:
        """`count` is 0 while there is no derivation. Play waits until each step `is_shown`."""
        self.number, self.count = number, count
        self.place.setText(f"{number:,} of {count:,}" if count else "")
        metrics = self.fontMetrics()  # so that neither the next number nor Play's turning into Pause moves anything
        self.place.setMinimumWidth(metrics.horizontalAdvance(f"{count:,} of {count:,}") + 6)
        self.play.setMinimumWidth(metrics.horizontalAdvance(_PAUSE) + 3 * metrics.height())
        self.slider.blockSignals(True)
        self.slider.setMaximum(max(count, 1))
        self.slider.setPageStep(max(count // 10, 1))
        self.slider.setValue(number)
        self.slider.blockSignals(False)
        self.back.setEnabled(number > 1)
        self.forward.setEnabled(number < count)
        self.end.setEnabled(number < count)
        self.play.setEnabled(count > 1)
        self.slider.setEnabled(count > 1)
        if number >= count:
            self.pause()
        elif self.playing and is_shown and not self._timer.isActive():
            self._timer.start(min(max(_WHOLE_PLAY // count, _FASTEST), _SLOWEST))

    def pause(self) -> None:
        self.playing = False
        self.play.setText(_PLAY)
        self._timer.stop()

    def _go(self, number: int) -> None:
        self.pause()
        self.wanted.emit(number)

    def _toggle_playing(self) -> None:
        """From the end, it starts again."""
        if self.playing:
            self.pause()
            return
        self.playing = True
        self.play.setText(_PAUSE)
        self.wanted.emit(self.number + 1 if self.number < self.count else 1)

    def hideEvent(self, event: QHideEvent) -> None:
        self.pause()
