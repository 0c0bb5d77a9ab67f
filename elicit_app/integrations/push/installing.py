"""The two files that make the site an app. Browsers fetch them without signing in."""

from pathlib import Path

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.http import require_safe

_WORKER = Path(__file__).parent / "service-worker.js"
_PAGE_COLOUR = "#f7f7f9"


@require_safe
def manifest(request: HttpRequest) -> HttpResponse:
    icons = [_icon("icon-192", 192, "any"), _icon("icon-512", 512, "any"), _icon("maskable", 512, "maskable")]
    app = {
        "id": "/",
        "name": "Elicit",
        "short_name": "Elicit",
        "description": "Answer your agents' questions.",
        "start_url": reverse("inbox"),
        "scope": "/",
        "display": "standalone",
        "background_color": _PAGE_COLOUR,
        "theme_color": _PAGE_COLOUR,
        "icons": icons,
    }
    return JsonResponse(app, content_type="application/manifest+json")


@require_safe
def service_worker(request: HttpRequest) -> HttpResponse:
    """It is at the site's root, since a worker covers only the paths beneath its own."""
    return HttpResponse(_WORKER.read_bytes(), content_type="text/javascript; charset=utf-8")


def _icon(name: str, size: int, purpose: str) -> dict[str, str]:
    source = static(f"push/{name}.png")
    return {"src": source, "sizes": f"{size}x{size}", "type": "image/png", "purpose": purpose}
