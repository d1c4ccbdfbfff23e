"""Analysis in the admin. Pages only ask for jobs: the server itself never imports the numerical libraries."""

from analysis.admin import sessions, uploads  # noqa: F401
