from django.urls import path

from elicit_app.integrations.push import installing, views

urlpatterns = [
    path("manifest.webmanifest", installing.manifest, name="manifest"),
    path("service-worker.js", installing.service_worker, name="service-worker"),
    path("settings/push/key", views.key, name="push-key"),
    path("settings/push/subscribe", views.subscribe, name="push-subscribe"),
    path("settings/push/report", views.report, name="push-report"),
    path("settings/push/<int:device_id>/test", views.send_test, name="test-device"),
    path("settings/push/<int:device_id>/remove", views.remove, name="remove-device"),
]
