"""What there is to say about one part of the data: a refusal, or counts and notes."""

from PySide6.QtWidgets import QVBoxLayout, QWidget

from engine.data.dataset import Dataset, Topic
from engine.data.wording import counted
from gui.controls import button, side_by_side
from gui.data_panel.draft import Draft
from gui.widgets import Message, plain_tip

MOST_NOTES = 3


class Remarks(QWidget):
    def __init__(self, draft: Draft, topic: Topic) -> None:
        super().__init__()
        self._draft, self._topic = draft, topic
        self.problem, self.notes = Message(), Message("quiet")
        self.back = button(
            "Go back", "Return to the last choices that worked, which the plots still show.", draft.go_back
        )
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 2)
        layout.setSpacing(4)
        layout.addWidget(self.problem)
        layout.addLayout(side_by_side(self.back, stretched=None))
        layout.addWidget(self.notes)

    def refresh(self) -> None:
        draft = self._draft
        refusal = draft.refusal if draft.topic == self._topic else ""
        notes = list(draft.data.notes) if self._topic == "file" else _notes(draft.dataset, self._topic)
        notes = [note for note in notes if note != draft.refusal]
        more = [f"Point here for {len(notes) - MOST_NOTES} more."] if len(notes) > MOST_NOTES else []
        self.problem.say(refusal)
        self.back.setText("Go back" if draft.is_ahead else "Dismiss")
        self.back.setVisible(bool(refusal))
        self.notes.say(" ".join(notes[:MOST_NOTES] + more))
        self.notes.setToolTip(plain_tip("\n".join(notes)))
        self.setVisible(bool(refusal or notes))


def _notes(dataset: Dataset | None, topic: Topic) -> list[str]:
    if dataset is None:
        return []
    counts = []
    if topic == "features":
        counts.append(f"{counted(len(dataset.features), 'feature')}.")
    elif topic == "target" and (dataset.classes or len(dataset.targets) > 1):
        count = counted(len(dataset.classes), "class") if dataset.classes else counted(len(dataset.targets), "target")
        counts.append(f"{count}.")
    elif topic == "groups" and dataset.groups:
        counts.append(f"{counted(len(dataset.groups.levels), 'group')}.")
    elif topic == "rows" and dataset.test is not None:
        training = len(dataset.training_rows)
        counts.append(f"{counted(training, 'row')} to train on, {len(dataset.x) - training:,} to test on.")
    return counts + [note for note in dataset.notes if dataset.topics.get(note) == topic]
