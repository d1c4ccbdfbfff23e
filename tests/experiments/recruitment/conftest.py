import pytest

from tests.support.recruiter_mock import RecruiterMock


@pytest.fixture
def mock(monkeypatch):
    with RecruiterMock() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def researcher(django_user_model, client):
    """Logged in to `client`."""
    user = django_user_model.objects.create(username="researcher", is_staff=True)
    client.force_login(user)
    return user
