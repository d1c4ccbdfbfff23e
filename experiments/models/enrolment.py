from django.db import models

from experiments.models.session import Session


class Enrolment(models.Model):
    """The only place where a recruiter's id is kept. It feeds payments and nothing that is analysed."""

    session = models.ForeignKey(Session, models.CASCADE, db_index=False)
    participant = models.PositiveIntegerField()  # their number in the session
    external_id = models.CharField(max_length=200, db_index=True)
    details = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "participant"], name="one_enrolment")]

    def __str__(self) -> str:
        return f"enrolment {self.participant}"
