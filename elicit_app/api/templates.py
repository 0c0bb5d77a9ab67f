from django.http import HttpResponse
from rest_framework.request import Request
from rest_framework.views import APIView

from elicit_app.api import inputs, outputs
from elicit_app.api.endpoint import endpoint, page, reply
from elicit_app.core import payloads, templates
from elicit_app.core.caller import Caller
from elicit_app.http import rest
from elicit_app.models import Template
from elicit_app.protocol.errors import Invalid, NotFound


class TemplatesView(APIView):
    @endpoint("list_templates", outputs.TemplatePage, query=inputs.Page)
    def get(self, request: Request, caller: Caller, limit: int, after: str = "") -> HttpResponse:
        rows = Template.objects.filter(name__gt=after)
        return page(request, rows, limit, lambda found: list(map(payloads.template, found)), by="name")


class TemplateView(APIView):
    @endpoint("get_template", outputs.Template)
    def get(self, request: Request, caller: Caller, name: str) -> HttpResponse:
        try:
            return reply(payloads.template(templates.find(name)).to_json())
        except Invalid as error:
            raise NotFound(error.problems[0].message, error.problems) from None

    @endpoint("store_template", outputs.Template, body=inputs.StoredTemplate)
    def put(self, request: Request, caller: Caller, name: str) -> HttpResponse:
        """Store or replace a template. Needs the personal key of a member of staff."""
        templates.require_editor(caller)
        template = Template(name=name, **rest.parse(inputs.StoredTemplate, request.data))
        templates.store(template, by=caller)
        return reply(payloads.template(template).to_json())
