"""Settings, all from the environment. See docs/configuration.md."""

from pathlib import Path
from urllib.parse import urlsplit

from . import environment, sign_on, storage
from .delivery import *  # noqa: F403

DATA_DIR = environment.data_dir()
SECRET_KEY = environment.secret_key(DATA_DIR)
DATABASES = {"default": environment.database(environment.text("DATABASE_URL"), DATA_DIR)}
CHANNEL_LAYERS = environment.channel_layers(environment.text("REDIS_URL"), DATABASES["default"]["NAME"])
STORAGES = {
    "default": storage.for_files(DATA_DIR),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
DEBUG = False

ELICIT_LIMITS = environment.limits()
ELICIT_THREADS = environment.whole_number("ELICIT_THREADS", 8)
ELICIT_METRICS_TOKEN = environment.text("ELICIT_METRICS_TOKEN")
# Where none is given, `serve` fills in the address that it listens on.
ELICIT_PUBLIC_URL = environment.public_url()
# `None` unless single sign-on is set up.
ELICIT_OIDC = sign_on.provider()
ELICIT_PASSWORDS = sign_on.passwords_are_on(ELICIT_OIDC)

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *environment.words("ELICIT_ALLOWED_HOSTS")]
if ELICIT_PUBLIC_URL:
    _host = urlsplit(ELICIT_PUBLIC_URL).hostname or ""
    ALLOWED_HOSTS.append(f"[{_host}]" if ":" in _host else _host)
    CSRF_TRUSTED_ORIGINS = [ELICIT_PUBLIC_URL]

ELICIT_BEHIND_TLS = ELICIT_PUBLIC_URL.startswith("https://")
if ELICIT_BEHIND_TLS:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = environment.whole_number("ELICIT_HSTS_SECONDS", 365 * 86400, least=0)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(ELICIT_PUBLIC_URL).netloc
    # Probes and programs on this network come straight to the port. A redirect cannot unsend their key.
    SECURE_REDIRECT_EXEMPT = [r"^(api/v1|unique|mcp|healthz|metrics)(/|$)"]

INSTALLED_APPS = [
    "elicit_app",
    *ELICIT_CHANNELS,  # noqa: F405
    "elicit_app.apps.StaffConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_jsonform",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "elicit_app.http.middleware.GuardMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "elicit_app.http.strays.StrayMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "elicit_app.http.once.OnceMiddleware",
]
ROOT_URLCONF = f"{__package__}.urls"
ASGI_APPLICATION = f"{__package__}.asgi.application"

# In a wheel these two folders are inside the app, where Django finds them unaided.
_checkout = [Path(__file__).resolve().parent.parent] if __package__ == "project" else []
STATICFILES_DIRS = [folder / "static" for folder in _checkout]
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [folder / "templates" for folder in _checkout],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["elicit_app.http.tags"],
            "libraries": {"elicit": "elicit_app.rendering.filters"},
        },
    }
]

LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = LOGIN_URL = "sign-in"
CSRF_FAILURE_VIEW = "elicit_app.http.strays.csrf_failure"
# Cookies ignore the port, so the stock name would clash with other Django sites on this host.
SESSION_COOKIE_NAME = "elicit_session"
SESSION_COOKIE_AGE = 30 * 86400
PASSWORD_RESET_TIMEOUT = 86400
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
if not ELICIT_PASSWORDS:
    AUTH_PASSWORD_VALIDATORS = [{"NAME": "elicit_app.core.sign_in.NoPassword"}]
DATA_UPLOAD_MAX_MEMORY_SIZE = ELICIT_LIMITS.body_bytes
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2 * ELICIT_LIMITS.schema_nodes

TIME_ZONE = "UTC"
USE_I18N = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["elicit_app.http.rest.BearerAuthentication"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "elicit_app.http.rest.AlwaysJSON",
    "DEFAULT_PARSER_CLASSES": ["elicit_app.http.rest.StrictJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PERMISSION_CLASSES": [],
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "elicit_app.http.faults.api_exception_handler",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Elicit API",
    "DESCRIPTION": "Ask people questions and get typed answers back. Send `Authorization: Bearer KEY`.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "PREPROCESSING_HOOKS": ["elicit_app.api.openapi.public_endpoints"],
    "POSTPROCESSING_HOOKS": [],
    "SERVE_AUTHENTICATION": [],
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"deepLinking": True, "validatorUrl": None},
}

ELICIT_JSON_LOGS = environment.choice("ELICIT_LOG_FORMAT", "text", "json") == "json"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "safe": {
            "()": "elicit_app.logs.Formatter",
            "as_json": ELICIT_JSON_LOGS,
            "exception_text": environment.choice("ELICIT_LOG_EXCEPTION_TEXT", "off", "on") == "on",
        }
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "safe"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "elicit_app": {"level": environment.choice("ELICIT_LOG_LEVEL", "warning", "info", "error").upper()},
        "django": {"handlers": [], "level": "ERROR"},
        # The reply already says what to set, and any stranger could fill the log with these.
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        # It logs a traceback each second of an outage, which the relay reports once.
        "channels_redis": {"level": "CRITICAL"},
    },
}
