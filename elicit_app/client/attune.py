"""attune's own calls. Ask a form with `client.ask_dialect("attune", form.parameters)`."""

from dataclasses import dataclass

from elicit_app.client.clients import Client
from elicit_app.dialects import attune
from elicit_app.protocol import JSONObject
from elicit_app.protocol.errors import Invalid
from elicit_app.schema.template import cast

__all__ = ["Form", "form_from_dict", "form_from_template"]


@dataclass
class Form(attune.Form):
    """A checked form, and the body of `POST /ask/attune` that asks it."""

    parameters: JSONObject


def form_from_dict(definition: JSONObject) -> Form:
    """Needs no server. Raises `Invalid` with every problem at once."""
    return Form(**vars(attune.form_from_dict(definition)), parameters={"form": definition})


def form_from_template(
    name: str, slots: dict[str, str] | None = None, *, client: Client | None = None
) -> Form:
    """Cast a template that the server stores. Raises `NotFound`, or `Invalid` with every slot at fault."""
    template = (client or Client()).get_template(name)
    if template.format != "attune":
        raise Invalid.field("template", f"'{name}' is a JSON Schema. Ask it with `ask(template=...)`.")
    slots = {} if slots is None else slots
    form = attune.form_from_dict(cast(template.form, template.slots, slots))
    return Form(**vars(form), parameters={"template": name, "slots": slots})
