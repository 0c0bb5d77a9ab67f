"""Hands a message to a device's push service (RFC 8030), and acts on the reply."""

from http import HTTPStatus

import httpx2

from elicit_app.core import preferences
from elicit_app.core.caller import Caller
from elicit_app.delivery import outbound
from elicit_app.delivery.outcomes import ContactRefused, Failed, Skipped, Throttled
from elicit_app.integrations.push import composing, devices, retracting
from elicit_app.integrations.push.models import Device
from elicit_app.models import Delivery
from elicit_app.runtime import pool

_USUAL_PAUSE_SECONDS = 60
_LONGEST_PAUSE_SECONDS = 3600


async def send(batch: list[Delivery]) -> None:
    device = await pool.run(_device, batch[0])
    if batch[0].kind == Delivery.Kind.UPDATE:
        await pool.run(retracting.drop_others, batch[0])
    hides_text = (await pool.run(preferences.of, Caller.person(device.contact.user))).hides_text
    response = await _post(batch, device, is_bare=hides_text)
    if response.status_code == HTTPStatus.REQUEST_ENTITY_TOO_LARGE and not hides_text:
        # Some services relay through another, and so take less than the standard promises.
        response = await _post(batch, device, is_bare=True)
    if response.status_code in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
        await pool.run(devices.lapse, device)
        raise Skipped("The device's subscription has ended, so it is removed.")
    if not response.is_success:
        raise _failure(response)


def _device(delivery: Delivery) -> Device:
    device = Device.objects.select_related("contact__user").filter(pk=delivery.contact_id or 0).first()
    if device is None:
        raise Skipped("The device has been removed.")
    if not devices.is_signed_in(device):
        advice = "Open Elicit on it and sign in, or remove it."
        raise ContactRefused("That device is no longer signed in.", advice=advice)
    return device


async def _post(batch: list[Delivery], device: Device, *, is_bare: bool) -> httpx2.Response:
    body, headers = await pool.run(lambda: composing.compose(batch, device, is_bare=is_bare))
    return await outbound.post(device.contact.address, body, headers)


def _failure(response: httpx2.Response) -> Failed:
    status, wait = response.status_code, outbound.retry_after(response)
    reason = f"The push service answered HTTP {status}."
    # Microsoft throttles with 406.
    if status in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.NOT_ACCEPTABLE):
        pause = min(wait, _LONGEST_PAUSE_SECONDS) if wait > 0 else _USUAL_PAUSE_SECONDS
        return Throttled(reason, retry_after=pause)
    if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
        advice = "Open Elicit on that device, which renews its subscription. If this stays, remove it."
        return ContactRefused(f"{reason} It does not accept this server's key.", advice=advice)
    if response.is_server_error:
        return Failed(reason, retry_after=wait)
    return ContactRefused(reason, advice="Remove that device, and turn push on again there.")
