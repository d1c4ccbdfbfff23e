from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from experiments.models.session import Session

LONGEST_CALL = timedelta(minutes=3)  # far beyond the timeout of a request to a recruiter


class Payment(models.Model):
    """A claim on one person's pay. It is committed before any money moves, and a person can have only one."""

    class State(models.TextChoices):
        SENDING = "sending"
        PAID = "paid"
        UNKNOWN = "unknown"

    session = models.ForeignKey(Session, models.CASCADE, db_index=False)
    participant = models.PositiveIntegerField()  # their number in the session
    amount = models.DecimalField(max_digits=15, decimal_places=3)
    attempt = models.UUIDField()  # shared by the people in one request
    state = models.CharField(max_length=8, choices=State.choices)
    reference = models.CharField(max_length=200, blank=True)  # the recruiter's name for the payment
    actor = models.CharField(max_length=150)
    claimed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "participant"], name="one_payment")]

    def __str__(self) -> str:
        return f"payment {self.participant}"

    @property
    def status(self) -> str:
        """A call that never reported back was cut short by a crash."""
        abandoned = self.state == self.State.SENDING and timezone.now() > self.claimed_at + LONGEST_CALL
        return self.State.UNKNOWN.value if abandoned else self.state


class Credential(models.Model):
    """One researcher's secret for one session's recruiter, encrypted with the server's key."""

    session = models.ForeignKey(Session, models.CASCADE, db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    sealed = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["session", "user"], name="one_credential")]

    def __str__(self) -> str:
        return f"credential {self.pk}"
