import re

from django.contrib.auth.models import User
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from elicit_app.api import inputs, outputs
from elicit_app.api.endpoint import endpoint, page
from elicit_app.core import payloads, templates
from elicit_app.core.caller import Caller
from elicit_app.http import rest
from elicit_app.models import Template
from elicit_app.protocol.errors import Forbidden, Invalid, NotFound


class TemplatesView(APIView):
    @endpoint("list_templates", outputs.TemplatePage, query=inputs.Page)
    def get(self, request: Request, caller: Caller, limit: int, after: str = "") -> Response:
        rows = Template.objects.filter(name__gt=after)
        return page(request, rows, limit, lambda found: list(map(payloads.template, found)), by="name")


class TemplateView(APIView):
    @endpoint("get_template", outputs.Template)
    def get(self, request: Request, caller: Caller, name: str) -> Response:
        try:
            return Response(payloads.template(templates.find(name)))
        except Invalid as error:
            raise NotFound(error.problems[0].message, error.problems) from None

    @endpoint("store_template", outputs.Template, body=inputs.StoredTemplate)
    def put(self, request: Request, caller: Caller, name: str) -> Response:
        """Store or replace a template. Needs the personal key of a member of staff."""
        staff = User.objects.filter(pk=caller.user_id or 0, is_staff=True).first()
        if not (staff and staff.has_perm("elicit.change_template")):
            raise Forbidden("Only staff store templates, with a personal key or in the admin.")
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", name):
            raise Invalid.field("name", "Use up to 100 letters, digits, hyphens and underscores.")
        body = rest.parse(inputs.StoredTemplate, request.data)
        templates.check(Template(name=name, **body))
        return Response(payloads.template(Template.objects.update_or_create(name=name, defaults=body)[0]))
