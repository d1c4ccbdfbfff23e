"""Everything comes from the environment, and nothing is required. docs/deployment.md lists the variables."""

from pathlib import Path
from urllib.parse import urlsplit

from csp.constants import NONE, SELF

from crowdwise.home import data_folder
from crowdwise.server import addresses, safety, variables
from crowdwise.server.databases import configure_database, stored_secret_key

PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent
CROWDWISE_HOME = data_folder()
REDIS_URL = variables.text("REDIS_URL")
DEBUG = variables.switch("CROWDWISE_DEBUG")

listen_host, _, listen_port = variables.text(addresses.LISTEN_VARIABLE).partition(" ")
own_hosts = addresses.own_hosts(listen_host)
extra_hosts = variables.text("CROWDWISE_HOSTS").replace(",", " ").split()
PUBLIC_URL = variables.site_address("CROWDWISE_URL")
if DEBUG:
    safety.refuse_public_debug([listen_host, *extra_hosts], PUBLIC_URL)
if own_hosts and not PUBLIC_URL:
    PUBLIC_URL = f"http://{own_hosts[0]}:{listen_port}"
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *own_hosts, *extra_hosts]
ALLOWED_HOSTS += [addresses.in_url(host) for host in (listen_host, urlsplit(PUBLIC_URL).hostname) if host]

database = configure_database(variables.text("DATABASE_URL"), CROWDWISE_HOME)
DATABASES = {"default": database}
SECRET_KEY = variables.secret("CROWDWISE_SECRET_KEY") or stored_secret_key(database, CROWDWISE_HOME)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "surveys",
    "experiments",
    "analysis",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "crowdwise.urls"
ASGI_APPLICATION = "crowdwise.asgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS / "static"]

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

LANGUAGE_CODE = "en"
TIME_ZONE = variables.time_zone("CROWDWISE_TIME_ZONE")
USE_TZ = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}
