from django.http import HttpResponse
from django.urls import path

from elicit_app.chat.access import signed_in


@signed_in("GET")
def coverage(request, person):
    return HttpResponse("Everywhere.")


urlpatterns = [path("settings/pager/coverage", coverage, name="pager-coverage")]
