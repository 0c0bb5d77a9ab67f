from django.conf import settings
from django.contrib import admin
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import include, path

from elicit_app.chat import accounts
from elicit_app.http import faults
from elicit_app.integrations import registry
from elicit_app.protocol.errors import Unavailable
from elicit_app.runtime import disk, metrics

handler400 = faults.bad_request
handler404 = faults.not_found
handler500 = faults.server_error


def health(request: HttpRequest) -> HttpResponse:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    if disk.is_full():
        raise Unavailable(disk.FULL)
    return JsonResponse({"status": "ok"})


urlpatterns = [
    path("api/", include("elicit_app.api.urls")),
    path("unique/", include("elicit_app.unique.urls")),
    path("healthz", health, name="health"),
    path("healthz/", health),
    path("metrics", metrics.show, name="metrics"),
    # The admin's own sign-in would get round the throttle.
    path("admin/login/", accounts.admin_sign_in, name="admin-sign-in"),
    path("admin/", admin.site.urls),
    path("", include("elicit_app.chat.urls")),
    *registry.urlpatterns(),
]
if settings.ELICIT_OIDC:
    urlpatterns.append(path("accounts/sign-on/", include("elicit_app.sign_on.urls")))
