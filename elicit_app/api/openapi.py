"""What drf-spectacular needs to know, and the browsable page."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.negotiation import DefaultContentNegotiation

from elicit_app.http.middleware import CONTENT_SECURITY_POLICY


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = "elicit_app.http.rest.BearerAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def public_endpoints(endpoints: list[Any]) -> list[Any]:
    """Each route once: it answers with a trailing slash too."""
    return [one for one in endpoints if one[0].startswith("/api/v1/") and not one[0].endswith("/")]


class SchemaView(SpectacularAPIView):
    content_negotiation_class = DefaultContentNegotiation
    # JSON first, like the rest of the API.
    renderer_classes = SpectacularAPIView.renderer_classes[::-1]


class DocsView(SpectacularSwaggerSplitView):
    url_name = "api:schema"

    def dispatch(self, *args: Any, **kwargs: Any) -> HttpResponseBase:
        response = super().dispatch(*args, **kwargs)
        # Swagger UI styles itself inline. It shows only our own document.
        response["Content-Security-Policy"] = CONTENT_SECURITY_POLICY + "; style-src 'self' 'unsafe-inline'"
        return response
