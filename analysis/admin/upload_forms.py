"""One form for each analysis of somebody else's files. Its file fields are stored; the rest are options."""

from typing import Any, ClassVar

from django import forms
from django.core.files.uploadedfile import UploadedFile

from analysis.admin import tasks
from experiments.jobs.queue import Task

MAX_FILE_MEGABYTES = 200


class TableField(forms.FileField):
    def __init__(self, label: str, help_text: str, required: bool = True) -> None:
        super().__init__(label=label, help_text=help_text, required=required, max_length=255)

    def validate(self, value: UploadedFile | None) -> None:
        super().validate(value)
        if value and (value.size or 0) > MAX_FILE_MEGABYTES * 10**6:
            advice = "The command line takes larger ones."
            raise forms.ValidationError(f"This file is over the limit of {MAX_FILE_MEGABYTES} MB. {advice}")


class UploadForm(forms.Form):
    title: ClassVar[str]
    about: ClassVar[str]
    task: ClassVar[Task]

    def __init__(self, *args: Any) -> None:
        super().__init__(*args, label_suffix="")

    @property
    def tables(self) -> dict[str, UploadedFile]:
        return {name: value for name, value in self.cleaned_data.items() if isinstance(value, UploadedFile)}

    @property
    def options(self) -> dict[str, Any]:
        given = self.cleaned_data.items()
        return {name: value for name, value in given if not isinstance(self.fields[name], TableField)}


class AnswersForm(UploadForm):
    title = "Estimates and revisions"
    about = "People answered, saw others’ answers and answered again. Get alpha and the debiased mean."
    task = tasks.read_columns

    answers = TableField(
        "Answers", "Long or wide; you match its columns next. A replication bundle works too."
    )
    edges = TableField(
        "Who saw whom (optional)", "Columns viewer and source, and perhaps group and round.", required=False
    )


FORMS: dict[str, type[UploadForm]] = {"answers": AnswersForm}
